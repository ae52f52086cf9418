package dev.javelin.format.internal.commit;

import dev.javelin.format.internal.index.WaitingIndex;
import dev.javelin.format.internal.layout.ClusterKey;
import dev.javelin.format.internal.layout.PartitionSpec;
import dev.javelin.format.internal.manifest.DataFile;
import dev.javelin.format.internal.manifest.Deletions;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.manifest.IndexMetadata;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.manifest.Overlay;
import dev.javelin.format.internal.manifest.TableLog;
import dev.javelin.format.internal.manifest.Transaction;
import dev.javelin.format.internal.proto.TransactionProto;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * A commit that landed after the version on which ours was planned. Rules look at what it did to
 * the manifest as well as at what its transaction says, so they hold whoever wrote it.
 */
public final class Rival {
  /** The transaction property of an append whose rows depend on those that the table had. */
  static final String READ_TABLE = "javelin.read_table";

  private final TableLog log;
  private final @Nullable Manifest read;
  private final @Nullable Manifest before;
  private final Manifest after;
  private final @Nullable Transaction transaction;
  private final Set<Integer> fieldIds;
  private @Nullable Boolean addedFragments;

  /** A null transaction stands for the versions that cleanup has removed between the two. */
  Rival(
      TableLog log,
      @Nullable Manifest read,
      @Nullable Manifest before,
      Manifest after,
      @Nullable Transaction transaction) {
    this.log = log;
    this.read = read;
    this.before = before;
    this.after = after;
    this.transaction = transaction;
    fieldIds = after.schema().ids();
  }

  public TableLog log() {
    return log;
  }

  /** The version on which our commit was planned; null if there was no table. */
  @Nullable Manifest findRead() {
    return read;
  }

  Manifest read() {
    return Objects.requireNonNull(read);
  }

  /** The version that the rival changed; null if it created the table. */
  @Nullable Manifest findBefore() {
    return before;
  }

  public Manifest before() {
    return Objects.requireNonNull(before);
  }

  /** The version that the rival committed. */
  public Manifest after() {
    return after;
  }

  Transaction.Kind kind() {
    return transaction == null ? Transaction.Kind.UNKNOWN : transaction.kind();
  }

  TransactionProto.Transaction proto() {
    return transaction == null
        ? TransactionProto.Transaction.getDefaultInstance()
        : transaction.proto();
  }

  boolean isCleanedUp() {
    return transaction == null;
  }

  /** Present if nothing that was planned on an earlier version can be trusted to apply. */
  public Optional<String> replacedTable() {
    if (isCleanedUp()) {
      return Optional.of("follows versions that cleanup removed before they could be checked");
    }
    if (transaction != null && transaction.widens()) {
      return Optional.of("widened a column, or added one with a default");
    }
    return switch (kind()) {
      case OVERWRITE, CLONE ->
          Optional.of(before == null ? "created the table" : "overwrote the table");
      case RESTORE ->
          Optional.of(
              proto().containsProperties(FastForward.PROPERTY)
                  ? "was a fast-forward"
                  : "restored an earlier version");
      case UNKNOWN, UPDATE_MEM_WAL -> Optional.of("made a change that Javelin cannot judge");
      default -> Optional.empty();
    };
  }

  /** Like {@link #replacedTable}, and also present for a merge, which restates every fragment. */
  Optional<String> replacedFragments() {
    String what = proto().getMerge().getStandsForUpgrade() ? "upgraded the table" : "added columns";
    return replacedTable().or(() -> when(kind() == Transaction.Kind.MERGE, what));
  }

  /** Whether the rival only added rows, and is not known to have read any. */
  public boolean isBlindAppend() {
    return kind() == Transaction.Kind.APPEND && !proto().containsProperties(READ_TABLE);
  }

  Optional<String> changedSchema() {
    return when(
        kind() == Transaction.Kind.PROJECT || !before().schema().equals(after.schema()),
        "changed the schema");
  }

  Optional<String> changedPartitioning() {
    return when(changedConfig(PartitionSpec.KEY), "changed the partitioning")
        .or(() -> when(changedConfig(ClusterKey.KEY), "changed the clustering"));
  }

  private boolean changedConfig(String key) {
    return !Objects.equals(before().config().get(key), after.config().get(key));
  }

  /** Present if files written for the read version no longer fit. */
  Optional<String> changedWrittenFields() {
    return read().isLegacy()
        ? Optional.empty()
        : WrittenFields.conflict(TableShape.of(read()), this);
  }

  Optional<String> removed(int fragmentId) {
    return when(
        after.findFragment(fragmentId) == null,
        (kind() == Transaction.Kind.REWRITE ? "compacted" : "removed") + " fragment " + fragmentId);
  }

  /** Present if the rival removed a fragment or changed its data files. */
  Optional<String> rewrote(int fragmentId) {
    return removed(fragmentId)
        .or(
            () ->
                when(
                    !liveFiles(before().fragment(fragmentId))
                        .equals(liveFiles(after.fragment(fragmentId))),
                    "rewrote columns of fragment " + fragmentId));
  }

  /** Present if the rival gave any of these fields new values in a fragment that it kept. */
  public Optional<String> assigned(int fragmentId, Set<Integer> fields) {
    Fragment old = before().findFragment(fragmentId);
    Fragment now = after.findFragment(fragmentId);
    if (old == null || now == null || (transaction != null && transaction.preservesRows())) {
      return Optional.empty();
    }
    IntPredicate live = id -> fields.contains(id) && hasField(id);
    return when(
        !old.homesOf(live).equals(now.homesOf(live)),
        "changed the same column of fragment " + fragmentId);
  }

  /** Whether rows that the rival took out of their fragments may live on in others. */
  boolean mayHaveMovedRows() {
    if (addedFragments == null) {
      addedFragments =
          after.fragments().stream().anyMatch(now -> before().findFragment(now.id()) == null);
    }
    return addedFragments;
  }

  /** Like {@link #rewrote}, and also present if it deleted or overlaid any row there. */
  Optional<String> changed(int fragmentId) {
    return rewrote(fragmentId)
        .or(
            () ->
                when(
                    hasNewDeletions(fragmentId) || !overlaidRows(fragmentId).isEmpty(),
                    "changed rows of fragment " + fragmentId));
  }

  boolean hasNewDeletions(int fragmentId) {
    return !Objects.equals(
        before().fragment(fragmentId).deletionFile(), after.fragment(fragmentId).deletionFile());
  }

  /** The rows of a fragment that the rival overlaid. */
  RoaringBitmap overlaidRows(int fragmentId) {
    RoaringBitmap rows = new RoaringBitmap();
    for (Overlay overlay : after.fragment(fragmentId).overlays()) {
      if (overlay.committedVersion() > before().version()) {
        rows.or(overlay.rows());
      }
    }
    return rows;
  }

  /** The rows of a fragment that the rival deleted or moved. */
  RoaringBitmap deletedRows(int fragmentId) {
    Fragment old = before().fragment(fragmentId);
    Fragment now = after.fragment(fragmentId);
    if (!hasNewDeletions(fragmentId)) {
      return new RoaringBitmap();
    }
    RoaringBitmap rows = Deletions.read(log.store(), log.locator(after), now);
    rows.andNot(Deletions.read(log.store(), log.locator(before()), old));
    return rows;
  }

  /** The index segments that the rival added. */
  List<IndexMetadata> newIndexes() {
    Set<UUID> old =
        before().indexes().stream().map(IndexMetadata::uuid).collect(Collectors.toSet());
    return after.indexes().stream().filter(index -> !old.contains(index.uuid())).toList();
  }

  /** Whether the rival added or removed the index with this name, or a segment of it. */
  boolean changedIndex(String name) {
    String key = WaitingIndex.keyOf(name);
    return !segmentsOf(before(), name).equals(segmentsOf(after, name))
        || before().config().containsKey(key) != after.config().containsKey(key);
  }

  private static Set<UUID> segmentsOf(Manifest manifest, String name) {
    return manifest.indexes().stream()
        .filter(index -> index.name().equals(name))
        .map(IndexMetadata::uuid)
        .collect(Collectors.toSet());
  }

  boolean hasField(int fieldId) {
    return fieldIds.contains(fieldId);
  }

  /** Dropping a column drops the files that held nothing else, which changes no value. */
  private List<String> liveFiles(Fragment fragment) {
    return fragment.files().stream()
        .filter(file -> file.holdsAny(fieldIds::contains))
        .map(DataFile::path)
        .toList();
  }

  static Optional<String> when(boolean conflicts, String reason) {
    return conflicts ? Optional.of(reason) : Optional.empty();
  }

  /** The first conflict that any of the items has. */
  static <T> Optional<String> first(Collection<T> items, Function<T, Optional<String>> rule) {
    return items.stream().flatMap(item -> rule.apply(item).stream()).findFirst();
  }
}
