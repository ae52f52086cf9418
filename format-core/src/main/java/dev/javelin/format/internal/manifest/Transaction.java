package dev.javelin.format.internal.manifest;

import com.google.protobuf.ByteString;
import dev.javelin.format.internal.proto.TransactionProto;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The record of what one commit did. Immutable. */
public final class Transaction {
  private static final int MAX_INLINE_BYTES = 1 << 20;

  /** The property that names a commit's statement: MERGE, UPDATE or DELETE. */
  public static final String STATEMENT = "javelin.statement";

  public static final String INSERTED_ROWS = "javelin.inserted_rows";
  public static final String UPDATED_ROWS = "javelin.updated_rows";
  public static final String DELETED_ROWS = "javelin.deleted_rows";

  /** The property of a commit that stands for both a schema change and later updates. */
  public static final String ASSIGNS_NEW_FIELDS = "javelin.assigns_new_fields";

  /** The operations of the format. */
  public enum Kind {
    APPEND("Append"),
    DELETE("Delete"),
    OVERWRITE("Overwrite"),
    CREATE_INDEX("CreateIndex"),
    REWRITE("Rewrite"),
    MERGE("Merge"),
    RESTORE("Restore"),
    RESERVE_FRAGMENTS("ReserveFragments"),
    UPDATE("Update"),
    PROJECT("Project"),
    UPDATE_CONFIG("UpdateConfig"),
    DATA_REPLACEMENT("DataReplacement"),
    UPDATE_MEM_WAL("UpdateMemWalState"),
    CLONE("Clone"),
    UPDATE_BASES("UpdateBases"),
    DATA_OVERLAY("DataOverlay"),
    /** The record is missing, or is of an operation newer than this release. */
    UNKNOWN("Unknown");

    private final String label;

    Kind(String label) {
      this.label = label;
    }

    /** The name that Lance gives the operation. */
    @Override
    public String toString() {
      return label;
    }
  }

  static final Transaction MISSING =
      new Transaction(TransactionProto.Transaction.getDefaultInstance());

  private final TransactionProto.Transaction proto;

  /** Wraps the stored form. */
  public Transaction(TransactionProto.Transaction proto) {
    this.proto = proto;
  }

  static Transaction parse(ByteString bytes, String what) {
    return new Transaction(Messages.parse(TransactionProto.Transaction.parser(), bytes, what));
  }

  /** What the commit did. */
  public Kind kind() {
    if (proto.getDataReplacement().getStandsForUpdate()) {
      return Kind.UPDATE;
    }
    if (proto.getRestore().hasStandsFor()) {
      return proto.getRestore().getStandsFor().getChangesRows() ? Kind.MERGE : Kind.PROJECT;
    }
    return proto.getOperationCase() == TransactionProto.Transaction.OperationCase.OPERATION_NOT_SET
        ? Kind.UNKNOWN
        : Kind.valueOf(proto.getOperationCase().name());
  }

  /** Whether the commit is known to have left every row and stored value as it was. */
  public boolean preservesRows() {
    return switch (kind()) {
      case CREATE_INDEX, REWRITE, RESERVE_FRAGMENTS, PROJECT, UPDATE_CONFIG, UPDATE_BASES -> true;
      case MERGE -> proto.getMerge().getStandsForUpgrade();
      case DATA_REPLACEMENT ->
          proto.getDataReplacement().hasChangesValues()
              && !proto.getDataReplacement().getChangesValues();
      default -> false;
    };
  }

  /** Whether the record has the text of a delete's condition, as Lance's have. */
  public boolean quotesCondition() {
    return !proto.getDelete().getPredicate().isEmpty();
  }

  /** Whether a field that the commit adds, or numbers anew, may get other values in old rows. */
  public boolean assignsNewFields() {
    return statement().isPresent() || properties().containsKey(ASSIGNS_NEW_FIELDS);
  }

  /** Whether the commit gave some field a wider type, or added one with a default. */
  public boolean widens() {
    return proto.getRestore().getStandsFor().getWidens();
  }

  /** For each field that a widening gave a new id, each of its two ids by the other. */
  public Map<Integer, Integer> twinIds() {
    Map<Integer, Integer> newIds = proto.getRestore().getStandsFor().getNewFieldIdsMap();
    Map<Integer, Integer> twins = new HashMap<>(newIds);
    newIds.forEach((old, now) -> twins.put(now, old));
    return twins;
  }

  /** The version on which the commit was planned. */
  public long readVersion() {
    return proto.getReadVersion();
  }

  /** What its writer chose to record, such as a Spark application id. */
  public Map<String, String> properties() {
    return proto.getPropertiesMap();
  }

  /** The statement that changed rows, if the writer named one. */
  public Optional<String> statement() {
    return Optional.ofNullable(properties().get(STATEMENT));
  }

  /** One of the statement's counts, such as {@link #DELETED_ROWS}; null if it was not recorded. */
  public @Nullable Long changedRows(String key) {
    String count = properties().getOrDefault(key, "");
    return count.matches("\\d{1,18}") ? Long.valueOf(count) : null;
  }

  /** The properties that record a statement and its counts. */
  public static Map<String, String> ofStatement(
      String statement, long inserted, long updated, long deleted) {
    return Map.of(
        STATEMENT, statement,
        INSERTED_ROWS, Long.toString(inserted),
        UPDATED_ROWS, Long.toString(updated),
        DELETED_ROWS, Long.toString(deleted));
  }

  /** Its name in the transactions folder. */
  public String fileName() {
    return proto.getReadVersion() + "-" + proto.getUuid() + ".txn";
  }

  ByteString inlineBytes() {
    return proto.getSerializedSize() <= MAX_INLINE_BYTES ? proto.toByteString() : ByteString.EMPTY;
  }

  /** The stored form, for the commit layer. */
  public TransactionProto.Transaction proto() {
    return proto;
  }
}
