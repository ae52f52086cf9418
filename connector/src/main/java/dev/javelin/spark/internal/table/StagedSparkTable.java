package dev.javelin.spark.internal.table;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.internal.commit.Rules;
import dev.javelin.format.internal.maintenance.TableConfig;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.option.Options;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.internal.write.KeptColumns;
import dev.javelin.format.internal.write.TableWrite;
import dev.javelin.spark.internal.convert.ColumnProperties;
import dev.javelin.spark.internal.convert.ColumnRules;
import dev.javelin.spark.internal.convert.CopiedTypes;
import dev.javelin.spark.internal.convert.IncomingSchemas;
import dev.javelin.spark.internal.convert.Partitioning;
import dev.javelin.spark.internal.options.ForeignOptions;
import dev.javelin.spark.internal.options.OptionKeys;
import dev.javelin.spark.internal.options.OverwriteOptions;
import dev.javelin.spark.internal.options.SessionWrites;
import dev.javelin.spark.internal.property.TableProperties;
import dev.javelin.spark.internal.version.TableRef;
import dev.javelin.spark.internal.write.LanceWrite;
import dev.javelin.spark.internal.write.RowCondition;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.spark.sql.connector.catalog.StagedTable;
import org.apache.spark.sql.connector.catalog.SupportsWrite;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.SupportsTruncate;
import org.apache.spark.sql.connector.write.Write;
import org.apache.spark.sql.connector.write.WriteBuilder;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** A table that is created or replaced, together with its rows, by one commit. */
public final class StagedSparkTable implements StagedTable, SupportsWrite {
  private final String name;
  private final TableRef ref;
  private final TableWrite.Mode mode;
  private final StructType columns;
  private final Map<String, String> properties;
  private final Transform[] partitioning;
  private boolean written;

  /**
   * @param mode {@code CREATE} or {@code REPLACE}
   * @param properties the table's config, without Spark's reserved properties
   */
  public StagedSparkTable(
      String name,
      TableRef ref,
      TableWrite.Mode mode,
      StructType columns,
      Transform[] partitioning,
      Map<String, String> properties) {
    this.partitioning = partitioning.clone();
    this.name = name;
    this.ref = ref;
    this.mode = mode;
    this.columns = columns;
    this.properties = Map.copyOf(properties);
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  @SuppressWarnings("deprecation") // Abstract in Spark 4.0, where columns() is derived from it.
  public StructType schema() {
    return columns;
  }

  @Override
  public Set<TableCapability> capabilities() {
    return EnumSet.of(TableCapability.BATCH_WRITE, TableCapability.TRUNCATE);
  }

  @Override
  public WriteBuilder newWriteBuilder(LogicalWriteInfo info) {
    return new SupportsTruncate() {
      @Override
      public WriteBuilder truncate() {
        return this;
      }

      @Override
      public Write build() {
        Options options =
            SessionWrites.forBatch(OptionKeys.checked(info.options().asCaseSensitiveMap()));
        OverwriteOptions part = OverwriteOptions.of(options, true, false);
        if (part.confine() && mode == TableWrite.Mode.REPLACE && ref.log().exists()) {
          written = true; // Even if it turns out to have nothing to commit.
          return LanceWriteBuilder.replacingColumns(ref, info)
              .partitionedBy(partitioning)
              .truncate()
              .build();
        }
        TableWrite write = resolve(options, true);
        return new LanceWrite(
            write,
            ref.location().handleFor(ref.select(options).log()),
            info.schema(),
            part.where() == null ? null : RowCondition.parse(part.where(), write.schema()),
            StagedSparkTable.this::committed);
      }
    };
  }

  /** A write has committed already; without one, this makes the table empty. */
  @Override
  public void commitStagedChanges() {
    if (!written) {
      TableWrite write = resolve(Options.NONE, false);
      Map<String, @Nullable String> dropped = new HashMap<>();
      droppedConstraints(write.base()).forEach(key -> dropped.put(key, null));
      new LanceWrite(
              write, ref.location().handleFor(ref.log()), new StructType(), null, this::committed)
          .commit(new WriterCommitMessage[0], committer -> committer.config(dropped));
    }
  }

  /** Nothing exists before the commit but the write's files, which the write removes. */
  @Override
  public void abortStagedChanges() {}

  private TableWrite resolve(Options options, boolean hasQuery) {
    if (mode == TableWrite.Mode.REPLACE) {
      ForeignOptions.checkMode(options, true);
    }
    TableRef selected = ref.select(options);
    selected.checkWritable();
    if (!selected.equals(ref)) {
      throw new InvalidInputException(
          "A branch cannot be chosen while the table is created or replaced.");
    }
    StructType described =
        ColumnProperties.apply(
            ColumnProperties.apply(hasQuery ? columns : CopiedTypes.borrowed(columns), properties),
            options.asMap());
    Map<String, String> config = TableProperties.config(properties);
    Manifest base = selected.log().findLatest();
    TableConfig.checkForWrite(mode, base, config);
    Schema incoming =
        base == null || mode == TableWrite.Mode.CREATE
            ? IncomingSchemas.forNewTable(described)
            : replacing(base, described, options, hasQuery);
    if (!hasQuery) {
      incoming = ColumnRules.asDeclared(incoming, columns);
      droppedConstraints(base).forEach(key -> config.put(key, ""));
    }
    incoming = ColumnRules.withProperties(incoming, properties);
    TableWrite write = TableWrite.resolve(selected.log(), mode, base, incoming, options, config);
    return Partitioning.applyTo(write, partitioning, KeptColumns.areDeclined(withStated(options)));
  }

  /** A statement that lists the columns also lists their constraints. */
  private List<String> droppedConstraints(@Nullable Manifest base) {
    return base == null
        ? List.of()
        : base.config().keySet().stream()
            .filter(key -> Rules.constraintName(key).isPresent())
            .filter(key -> properties.keySet().stream().noneMatch(key::equalsIgnoreCase))
            .toList();
  }

  /** In SQL, the statement's OPTIONS arrive among the properties. */
  private Options withStated(Options given) {
    Map<String, String> stated = new TreeMap<>(properties);
    stated.keySet().removeIf(key -> !key.equalsIgnoreCase(KeptColumns.OVERWRITE_SCHEMA));
    return given.withDefaults(stated);
  }

  private Schema replacing(Manifest base, StructType described, Options given, boolean hasQuery) {
    Options options = withStated(given);
    Schema fresh = IncomingSchemas.forNewTable(described);
    if (KeptColumns.areDeclined(options)) {
      return fresh;
    }
    if (KeptColumns.areAskedFor(options)) {
      if (fresh.flatten().anyMatch(Field::isPrimaryKey)) {
        throw new InvalidInputException(
            "This write keeps the table's columns, so it cannot declare a primary key. Set overwriteSchema to true.");
      }
      return KeptColumns.of(base, IncomingSchemas.forAppend(described, base.schema()), options);
    }
    boolean clearsKey =
        properties.keySet().stream().anyMatch(TableProperties.PRIMARY_KEY::equalsIgnoreCase);
    Schema stored = clearsKey ? IncomingSchemas.withoutKey(base.schema()) : base.schema();
    return hasQuery
        ? IncomingSchemas.forOverwrite(described, stored)
        : IncomingSchemas.forDeclared(described, stored);
  }

  private void committed(Manifest manifest) {
    written = true;
    new AfterWrite(ref).accept(manifest);
  }
}
