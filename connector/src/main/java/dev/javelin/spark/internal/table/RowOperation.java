package dev.javelin.spark.internal.table;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.error.SchemaMismatchException;
import dev.javelin.format.error.UnsupportedFeatureException;
import dev.javelin.format.internal.change.UpdateMode;
import dev.javelin.format.internal.commit.AppendOnly;
import dev.javelin.format.internal.commit.CommitLabel;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.manifest.WriteAheadLog;
import dev.javelin.format.internal.option.Options;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.spark.internal.convert.SparkTypes;
import dev.javelin.spark.internal.options.OptionKeys;
import dev.javelin.spark.internal.options.SessionSettings;
import dev.javelin.spark.internal.options.SessionWrites;
import dev.javelin.spark.internal.read.LanceScanBuilder;
import dev.javelin.spark.internal.version.TableRef;
import dev.javelin.spark.internal.version.Versions;
import dev.javelin.spark.internal.write.Assignments;
import dev.javelin.spark.internal.write.ChangeTarget;
import dev.javelin.spark.internal.write.RowChangeWrite;
import dev.javelin.spark.internal.write.Staging;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.connector.write.DeltaWrite;
import org.apache.spark.sql.connector.write.DeltaWriteBuilder;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.RowLevelOperation.Command;
import org.apache.spark.sql.connector.write.SupportsDelta;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;

/**
 * One DELETE, UPDATE or MERGE. It reads the version that its table was planned on, or else the
 * latest when it was analyzed, and so do the statement's other scans of the table.
 */
public final class RowOperation implements SupportsDelta {
  private final SparkTable table;
  private final Command command;
  private final Manifest read;

  /** Spark does not tell these; a rule finds them in the plan. */
  private @Nullable Assignments assignments;

  private CaseInsensitiveStringMap targetOptions = CaseInsensitiveStringMap.empty();
  private boolean keepsScanOrder;
  private @Nullable Staging staging;
  private @Nullable LanceScanBuilder scan;

  RowOperation(SparkTable table, Command command) {
    table.ref().checkWritable();
    this.table = table;
    this.command = command;
    Manifest planned = table.statementVersion();
    read = planned != null ? planned : Versions.ofStatement().of(table.ref());

    if (command != Command.MERGE) { // One may turn out to add rows only.
      AppendOnly.check(read, "run " + command + " on");
    }
    for (NamedReference needed : List.of(RowChangeWrite.ADDRESS, RowChangeWrite.FRAGMENT)) {
      if (Schema.find(columns(), needed.describe()).isPresent()) {
        throw new UnsupportedFeatureException(
            "Cannot run %s on %s: its column '%s' hides the metadata column of that name. Rename it."
                .formatted(command, table, needed.describe()));
      }
    }
  }

  static ChangeTarget target(TableRef ref, Manifest read, Options given) {
    return target(ref, read, SessionWrites.forBatch(SessionSettings.withUpdateMode(given)), null);
  }

  private static ChangeTarget target(
      TableRef ref, Manifest read, Options options, @Nullable Staging staging) {
    read.checkWritable();
    WriteAheadLog.checkWritable(ref.log(), read);
    return new ChangeTarget(
        ref.log(),
        ref.location().handleFor(ref.log()),
        read,
        options.withDefaults(read.config()),
        CommitLabel.from(options),
        new AfterWrite(ref),
        staging);
  }

  /** The branch that the statement changes. */
  public TableRef ref() {
    return table.ref();
  }

  /** The version that the statement reads. */
  public Manifest read() {
    return read;
  }

  /** The columns that the statement was analyzed against. */
  public List<Field> columns() {
    return table.loaded().schema().fields();
  }

  /** Null until {@link #assign} is called. */
  public @Nullable Assignments assignments() {
    return assignments;
  }

  /** Promises that updates change only these of {@link #columns}. */
  public void assign(Assignments found) {
    assignments = found;
  }

  /**
   * Has the statement rewrite columns, whatever the update mode, and leave the commit to another.
   */
  public void stage(Staging receiver) {
    staging = receiver;
  }

  /** Gives the options of the statement's target, which Spark 3.5 does not pass to the write. */
  public void takeOptions(CaseInsensitiveStringMap options) {
    targetOptions = options;
  }

  /** Promises that only filters and projections lie between the scan and the write. */
  public void keepScanOrder() {
    keepsScanOrder = true;
  }

  @Override
  public Command command() {
    return command;
  }

  @Override
  public NamedReference[] rowId() {
    return new NamedReference[] {RowChangeWrite.ADDRESS};
  }

  @Override
  public NamedReference[] requiredMetadataAttributes() {
    return new NamedReference[] {RowChangeWrite.FRAGMENT};
  }

  @Override
  public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
    // It has no join role: the write is planned by the tasks that the scan has before it runs.
    scan = table.scanOf(table.ref(), read, checked(options));
    return scan;
  }

  @Override
  public DeltaWriteBuilder newWriteBuilder(LogicalWriteInfo info) {
    return new DeltaWriteBuilder() {
      @Override
      public DeltaWrite build() {
        Assignments written = assignments == null ? wholeRows() : assignments;
        return new RowChangeWrite(
            staging == null
                ? target(table.ref(), read, checked(targetOptions))
                : target(
                    table.ref(),
                    read,
                    Options.of(Map.of(UpdateMode.KEY, UpdateMode.COLUMNS.toString())),
                    staging),
            command,
            info.schema(),
            new Assignments(
                written.columns().stream().map(RowOperation.this::current).toList(),
                written.inserts()),
            keepsScanOrder && scan != null && scan.keepsFragmentsWhole());
      }
    };
  }

  @Override
  public String description() {
    return "Lance " + command;
  }

  private Assignments wholeRows() {
    if (command == Command.DELETE) {
      return Assignments.NONE;
    }
    for (Field column : columns()) {
      if (SparkTypes.losesDetail(column)) {
        throw new UnsupportedFeatureException(
            ("Cannot run %s on %s: it would rewrite column '%s', whose values Spark cannot hold"
                    + " exactly. Use the Java API, where"
                    + " only assigned columns are written.")
                .formatted(command, table, column.name()));
      }
    }
    return new Assignments(columns(), command == Command.MERGE);
  }

  /** A view keeps the columns that its table had when it was made. */
  private Field current(Field analyzed) {
    return read.schema().fields().stream()
        .filter(field -> field.name().equals(analyzed.name()))
        .filter(field -> SparkTypes.typeOf(field).sameType(SparkTypes.typeOf(analyzed)))
        .findFirst()
        .orElseThrow(
            () ->
                new SchemaMismatchException(
                    analyzed.name(),
                    "Column '%s' is gone or has another type now. Load the table again."
                        .formatted(analyzed.name())));
  }

  private Options checked(CaseInsensitiveStringMap given) {
    Options options = OptionKeys.checked(given.asCaseSensitiveMap());
    TableRef selected = table.ref().select(options);
    selected.checkWritable();
    if (!selected.equals(table.ref())) {
      throw new InvalidInputException(
          "%s cannot take its branch from an option. Name the branch with the table."
              .formatted(command));
    }
    if (!selected.location().storage().equals(table.ref().location().storage())) {
      throw new InvalidInputException(
          "%s takes no storage options. Give them to the table's catalog.".formatted(command));
    }
    return options;
  }
}
