package dev.javelin.spark.internal.table;

import static java.util.Objects.requireNonNull;

import dev.javelin.format.error.InvalidOptionException;
import dev.javelin.format.internal.commit.Committer;
import dev.javelin.format.internal.layout.PartitionSpec;
import dev.javelin.format.internal.maintenance.widen.WidenJob;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.option.Options;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.internal.write.KeptColumns;
import dev.javelin.format.internal.write.SchemaChange;
import dev.javelin.format.internal.write.TableWrite;
import dev.javelin.spark.internal.convert.ColumnProperties;
import dev.javelin.spark.internal.convert.IncomingSchemas;
import dev.javelin.spark.internal.convert.Partitioning;
import dev.javelin.spark.internal.options.Dialect;
import dev.javelin.spark.internal.options.ForeignOptions;
import dev.javelin.spark.internal.options.OptionKeys;
import dev.javelin.spark.internal.options.OverwriteOptions;
import dev.javelin.spark.internal.options.SessionWrites;
import dev.javelin.spark.internal.property.TableProperties;
import dev.javelin.spark.internal.streaming.EpochWrite;
import dev.javelin.spark.internal.task.SparkRunner;
import dev.javelin.spark.internal.version.AuditBranch;
import dev.javelin.spark.internal.version.TableRef;
import dev.javelin.spark.internal.write.ExclusiveInsert;
import dev.javelin.spark.internal.write.LanceWrite;
import dev.javelin.spark.internal.write.PartialOverwrite;
import dev.javelin.spark.internal.write.RowCondition;
import dev.javelin.spark.internal.write.WrittenFragments;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.SupportsDynamicOverwrite;
import org.apache.spark.sql.connector.write.SupportsOverwriteV2;
import org.apache.spark.sql.connector.write.Write;
import org.apache.spark.sql.connector.write.WriteBuilder;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.connector.write.streaming.StreamingWrite;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * An append or an overwrite of the table's latest version. Either creates a table that is missing.
 */
final class LanceWriteBuilder implements SupportsOverwriteV2, SupportsDynamicOverwrite {
  private final TableRef ref;
  private final StructType rows;
  private final Options options;
  private final String queryId;
  private final boolean keepColumns;
  private final @Nullable Manifest statementVersion;
  private boolean overwrite;
  private boolean overwritesByOption;
  private boolean dynamic;
  private @Nullable Expression replaced;
  private Transform[] partitioning = {};
  private boolean partitionsOnlyIfNew;

  private LanceWriteBuilder(
      TableRef ref,
      LogicalWriteInfo info,
      boolean keepColumns,
      @Nullable Manifest statementVersion) {
    Options given = OptionKeys.checked(info.options().asCaseSensitiveMap());
    this.options =
        SinkTable.isEpochOf(info.queryId())
            ? SessionWrites.forEpoch(given)
            : SessionWrites.forBatch(given);
    this.ref = AuditBranch.forWriting(ref.select(options), AuditBranch.isChosen("", options));
    this.rows = info.schema();
    this.queryId = info.queryId();
    this.keepColumns = keepColumns;
    this.statementVersion = this.ref.equals(ref) ? statementVersion : null;
  }

  /** For a statement on a named table, whose overwrite replaces only the rows. */
  static LanceWriteBuilder keepingColumns(
      TableRef ref, LogicalWriteInfo info, @Nullable Manifest statementVersion) {
    return new LanceWriteBuilder(ref, info, true, statementVersion);
  }

  /** For a save to a path, whose overwrite gives the table the query's columns. */
  static LanceWriteBuilder replacingColumns(TableRef ref, LogicalWriteInfo info) {
    return new LanceWriteBuilder(ref, info, false, null);
  }

  /** With the writer's {@code partitionBy} or {@code clusterBy}, if it has one. */
  LanceWriteBuilder partitionedBy(Transform[] transforms) {
    partitioning = transforms;
    return this;
  }

  /** With a stream's {@code partitionBy}, which counts only where it creates the table. */
  LanceWriteBuilder partitionedIfNewBy(Transform[] transforms) {
    partitionsOnlyIfNew = true;
    return partitionedBy(transforms);
  }

  LanceWriteBuilder replacing(Expression condition) {
    replaced = condition;
    return this;
  }

  @Override
  public WriteBuilder truncate() {
    overwrite = true;
    return this;
  }

  /** The condition has come by {@link #replacing}. */
  @Override
  public WriteBuilder overwrite(Predicate[] conditions) {
    requireNonNull(replaced, "A rule passes on the condition of an overwrite");
    return this;
  }

  /** A table without partitions is one partition, which is replaced if a row goes into it. */
  @Override
  public WriteBuilder overwriteDynamicPartitions() {
    dynamic = true;
    return truncate();
  }

  @Override
  public Write build() {
    ref.checkWritable();
    if (ref.dialect() == Dialect.OFFICIAL && replaced == null && !overwrite) {
      overwritesByOption = ForeignOptions.asksToOverwrite(options);
      overwrite = overwritesByOption;
    }
    ForeignOptions.checkMode(options, overwrite || replaced != null);
    OverwriteOptions part = OverwriteOptions.of(options, overwrite, replaced != null);
    if (replaced != null) {
      Manifest read = statementVersion == null ? ref.manifest() : statementVersion;
      return partial(read, RowCondition.of(replaced, read.schema()), false);
    } else if (!overwrite && statementVersion != null) {
      return new ExclusiveInsert(RowOperation.target(ref, statementVersion, options), rows);
    }
    Manifest base = base();
    if (base != null && part.where() != null) {
      return partial(base, RowCondition.parse(part.where(), base.schema()), true);
    } else if (base != null && overwrite && replacesPartitions(base, part)) {
      return partial(base, null, false);
    }
    return whole(base, part.where());
  }

  private boolean replacesPartitions(Manifest base, OverwriteOptions part) {
    PartitionSpec spec = PartitionSpec.of(base);
    boolean partitioned = !spec.equals(PartitionSpec.NONE);
    // Spark applies the session's setting to statements on named tables, and Parquet to paths too.
    boolean bySession =
        !keepColumns && !SinkTable.isEpochOf(queryId) && OverwriteOptions.isSessionDynamic();
    return part.isDynamic(dynamic, bySession, partitioned)
        && (partitioned || !Partitioning.toTerms(partitioning).isEmpty());
  }

  private Write partial(Manifest read, @Nullable RowCondition condition, boolean confined) {
    if (KeptColumns.areDeclined(options)) {
      throw new InvalidOptionException(
          KeptColumns.OVERWRITE_SCHEMA,
          "An overwrite of some rows keeps the table's columns, so it cannot take overwriteSchema. Leave one of them out.");
    }
    Schema incoming = IncomingSchemas.forAppend(columns(), read.schema());
    TableWrite write =
        TableWrite.resolve(ref.log(), TableWrite.Mode.APPEND, read, incoming, options, Map.of());
    return new PartialOverwrite(
        partitioned(write), ref.location(), rows, condition, confined, new AfterWrite(ref));
  }

  private TableWrite partitioned(TableWrite write) {
    boolean stated = partitioning.length > 0 && (!partitionsOnlyIfNew || write.base() == null);
    boolean anew = write.replacesRows() && !keepColumns && KeptColumns.areDeclined(options);
    return stated || anew ? Partitioning.applyTo(write, partitioning, anew) : write;
  }

  private StructType columns() {
    // As with Parquet, a column that happens to hold no null today may hold one tomorrow.
    return ColumnProperties.apply(rows.asNullable(), options.asMap());
  }

  private Write whole(@Nullable Manifest base, @Nullable String required) {
    StructType columns = columns();
    TableWrite.Mode mode = overwrite ? TableWrite.Mode.REPLACE : TableWrite.Mode.APPEND;
    Optional<WidenJob> widening = widening(base);
    Manifest planned = widening.map(WidenJob::preview).orElse(base);
    Schema incoming;
    if (base == null) {
      incoming = IncomingSchemas.forNewTable(columns);
    } else if (!overwrite) {
      incoming = IncomingSchemas.forAppend(columns, requireNonNull(planned).schema());
    } else if (keepColumns) {
      incoming = base.schema();
      mode = TableWrite.Mode.OVERWRITE;
    } else if (KeptColumns.areAskedFor(options)) {
      Manifest wider =
          KeptColumns.merges(base, options)
              ? base.withSchema(IncomingSchemas.widening(columns, base).schema())
              : base;
      incoming = KeptColumns.of(wider, IncomingSchemas.forAppend(columns, wider.schema()), options);
    } else if (KeptColumns.areDeclined(options)) {
      incoming = IncomingSchemas.forNewTable(columns);
    } else {
      incoming = IncomingSchemas.forOverwrite(columns, base.schema());
    }
    TableWrite write =
        partitioned(
            TableWrite.resolve(ref.log(), mode, planned, incoming, optionsOver(base), Map.of()));
    return new LanceWrite(
        write,
        ref.location().handleFor(ref.log()),
        rows,
        required == null ? null : RowCondition.parse(required, write.schema()),
        new AfterWrite(ref)) {
      @Override
      public void commit(WriterCommitMessage[] messages) {
        if (!dynamic || !WrittenFragments.join(messages).isEmpty()) {
          super.commit(messages);
        } else {
          commitNoRows();
        }
      }

      @Override
      protected Manifest publish(List<Fragment> fragments, UnaryOperator<Committer> setUp) {
        return widening
            .map(job -> job.commitWith(write, fragments, setUp))
            .orElseGet(() -> super.publish(fragments, setUp));
      }

      @Override
      public StreamingWrite toStreaming() {
        if (overwritesByOption) { // Each epoch would replace those before it.
          ForeignOptions.checkMode(options, false);
        }
        return new EpochWrite(this, queryId, base, overwrite);
      }
    };
  }

  private Optional<WidenJob> widening(@Nullable Manifest base) {
    if (base == null || overwrite || !KeptColumns.merges(base, options)) {
      return Optional.empty();
    }
    SchemaChange change = IncomingSchemas.widening(columns(), base);
    return WidenJob.of(ref.log(), base, change, new SparkRunner(ref.location()));
  }

  /** The official connector's appends take the table as it is, whatever a new one would get. */
  private Options optionsOver(@Nullable Manifest base) {
    if (base == null || overwrite || ref.dialect() == Dialect.OWN) {
      return options;
    }
    Map<String, String> kept = new HashMap<>(options.asMap());
    kept.keySet().removeIf(TableProperties::isFixed);
    return Options.of(kept);
  }

  private @Nullable Manifest base() {
    if (!keepColumns) {
      return ref.log().findLatest();
    }
    Manifest latest = ref.log().latest();
    return SinkTable.isNew(latest, queryId, rows) ? SinkTable.define(ref, latest, options) : latest;
  }
}
