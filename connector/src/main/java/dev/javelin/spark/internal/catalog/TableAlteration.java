package dev.javelin.spark.internal.catalog;

import dev.javelin.format.error.CommitConflictException;
import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.error.UnsupportedFeatureException;
import dev.javelin.format.internal.commit.Committer;
import dev.javelin.format.internal.commit.MapChanges;
import dev.javelin.format.internal.commit.Rules;
import dev.javelin.format.internal.commit.UpdateConfig;
import dev.javelin.format.internal.layout.ClusterKey;
import dev.javelin.format.internal.layout.PartitionSpec;
import dev.javelin.format.internal.maintenance.RowAudit;
import dev.javelin.format.internal.maintenance.TableConfig;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.manifest.TableLog;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.internal.write.SchemaChange;
import dev.javelin.spark.internal.cache.CachedPlans;
import dev.javelin.spark.internal.convert.ColumnProperties;
import dev.javelin.spark.internal.convert.LanceTypes;
import dev.javelin.spark.internal.convert.Partitioning;
import dev.javelin.spark.internal.convert.SparkTypes;
import dev.javelin.spark.internal.convert.TypeChanges;
import dev.javelin.spark.internal.options.Dialect;
import dev.javelin.spark.internal.property.TableProperties;
import dev.javelin.spark.internal.shim.ClusterBy;
import dev.javelin.spark.internal.version.TableRef;
import dev.javelin.spark.internal.write.RuledChange;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** One {@code ALTER TABLE} statement as one commit. Every change is checked before it. */
final class TableAlteration {
  private final Manifest read;
  private final SchemaChange schema;
  private final Map<String, @Nullable String> config = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  /** The fields being replaced by ones of another type, which no file may hold. */
  private final Set<Integer> retyped = new HashSet<>();

  private @Nullable PartitionSpec spec;
  private @Nullable ClusterKey clustering;

  private TableAlteration(Manifest read) {
    this.read = read;
    schema = new SchemaChange(read);
  }

  /** Returns the version that has the changes, which is no new one if they change nothing. */
  static Manifest commit(TableRef ref, TableChange... changes) {
    ref.checkWritable();
    // Spark plans this as a drop of every column, and then an add of those that it lists.
    if (Arrays.stream(changes).anyMatch(TableChange.DeleteColumn.class::isInstance)
        && Arrays.stream(changes).anyMatch(TableChange.AddColumn.class::isInstance)) {
      throw new UnsupportedFeatureException(
          "REPLACE COLUMNS would empty every column. Use ADD, DROP and RENAME COLUMN, or REPLACE TABLE.");
    }
    TableAlteration alteration = new TableAlteration(ref.manifest());
    Arrays.stream(changes).filter(change -> !isIgnored(ref, change)).forEach(alteration::apply);
    Manifest committed = alteration.commit(ref);
    CachedPlans.refresh(ref, committed);
    return committed;
  }

  /** The official connector takes these properties of an existing table, to no effect. */
  private static boolean isIgnored(TableRef ref, TableChange change) {
    if (ref.dialect() == Dialect.OFFICIAL
        && change instanceof TableChange.SetProperty set
        && TableProperties.isFixed(set.property())) {
      LoggerFactory.getLogger(TableAlteration.class)
          .warn("{} has no effect on {}, which exists.", set.property(), ref);
      return true;
    }
    return false;
  }

  private Manifest commit(TableRef ref) {
    TableLog log = ref.log();
    MapChanges changes = TableConfig.checked(read, MapChanges.of(config));
    if (spec != null && !spec.equals(PartitionSpec.of(read))) {
      config.put(PartitionSpec.KEY, spec.stored());
      changes = MapChanges.of(config).inAnyCase(read.config());
    }
    if (clustering != null && !clustering.equals(ClusterKey.of(read))) {
      config.put(ClusterKey.KEY, clustering.stored());
      changes = MapChanges.of(config).inAnyCase(read.config());
    }
    RuledChange ruled = new RuledChange(ref, read, schema);
    RowAudit audit = ruled.audit(changes);
    Committer committer =
        new Committer(log, read)
            .unless(latest -> refuseRetypingData(latest) || audit.catchUp(latest));
    if (!schema.schema().equals(read.schema())) {
      return ruled.commit(committer.config(config));
    }
    return changes.applyTo(read.config()).equals(read.config())
        ? read
        : committer.commit(new UpdateConfig(changes));
  }

  private boolean refuseRetypingData(Manifest latest) {
    if (holdsRetyped(latest)) {
      throw new CommitConflictException(
          "Version %d has put data into the column whose type was to change. Nothing was committed."
              .formatted(latest.version()));
    }
    return false;
  }

  private boolean holdsRetyped(Manifest manifest) {
    return !retyped.isEmpty()
        && manifest.dataFiles().anyMatch(file -> file.holdsAny(retyped::contains));
  }

  private void apply(TableChange change) {
    if (change instanceof TableChange.SetProperty set) {
      setProperty(set.property(), set.value());
    } else if (change instanceof TableChange.RemoveProperty remove) {
      setProperty(remove.property(), null);
    } else if (change instanceof TableChange.ColumnChange column) {
      applyToColumn(column, List.of(column.fieldNames()));
    } else if (Partitioning.clusterColumnsOf(change).isPresent()) {
      Transform[] stated = {ClusterBy.transform(Partitioning.clusterColumnsOf(change).get())};
      clustering = ClusterKey.parse(Partitioning.toClusterColumns(stated), schema.schema());
    } else {
      throw unsupported(change);
    }
  }

  private void applyToColumn(TableChange.ColumnChange change, List<String> path) {
    if (change instanceof TableChange.AddColumn add) {
      add(path, add);
    } else if (change instanceof TableChange.RenameColumn rename) {
      schema.rename(path, rename.newName());
    } else if (change instanceof TableChange.DeleteColumn delete) {
      if (!delete.ifExists() || exists(path)) {
        schema.drop(path);
      }
    } else if (change instanceof TableChange.UpdateColumnPosition move) {
      move(path, move.position());
    } else if (change instanceof TableChange.UpdateColumnNullability nullability) {
      schema.setNullable(path, nullability.nullable());
    } else if (change instanceof TableChange.UpdateColumnComment comment) {
      schema.comment(path, comment.newComment());
    } else if (change instanceof TableChange.UpdateColumnDefaultValue value) {
      RuledChange.checkTopLevel(path);
      setRule(path, Rules.DEFAULT_KEY, value.newDefaultValue());
    } else if (change instanceof TableChange.UpdateColumnType type) {
      TypeChanges.apply(schema, path, type.newDataType());
    } else {
      throw unsupported(change);
    }
  }

  private void add(List<String> path, TableChange.AddColumn add) {

    StructField column =
        DataTypes.createStructField(path.get(path.size() - 1), add.dataType(), add.isNullable());
    Field field =
        LanceTypes.toLance(add.comment() == null ? column : column.withComment(add.comment()));
    schema.add(
        path.subList(0, path.size() - 1),
        add.defaultValue() == null
            ? field
            : RuledChange.withDefault(path, field, add.defaultValue().getSql()));
    if (add.position() != null) {
      move(path, add.position());
    }
  }

  private void setRule(List<String> path, String key, @Nullable String sql) {
    String stored = sql == null || sql.isBlank() ? null : sql;
    schema.fieldMetadata(path, MapChanges.of(Collections.singletonMap(key, stored)));
  }

  private void move(List<String> path, TableChange.ColumnPosition position) {
    schema.move(path, position instanceof TableChange.After after ? after.column() : null);
  }

  private boolean exists(List<String> path) {
    try {
      schema.resolve(path);
      return true;
    } catch (InvalidInputException e) {
      return false;
    }
  }

  private void setProperty(String key, @Nullable String value) {
    if (key.equalsIgnoreCase(TableProperties.PRIMARY_KEY)) {
      schema.primaryKey(TableProperties.keyPaths(value == null ? "" : value));
    } else if (key.equalsIgnoreCase(PartitionSpec.PROPERTY)) {
      spec = PartitionSpec.parse(value == null ? "" : value, schema.schema());
    } else if (Rules.generatedBy(key).isPresent()) {
      setRule(List.of(Rules.generatedBy(key).get()), Rules.GENERATED_KEY, value);
    } else if (ColumnProperties.isColumnProperty(key)) {
      setColumnProperty(key, value);
    } else if (key.equals(TableCatalog.PROP_LOCATION)) {
      throw new UnsupportedFeatureException(
          "A table's location cannot be changed. Give the other folder a name with CREATE TABLE ... LOCATION.");
    } else {
      config.put(key, value);
    }
  }

  private void setColumnProperty(String key, @Nullable String value) {
    ColumnProperties.Target target = ColumnProperties.targetOf(key).in(schema.schema());
    List<String> path = Schema.splitName(target.column());
    Field field = schema.resolve(path);
    if (!target.choosesType()) {
      String folded = value == null ? null : value.strip().toLowerCase(Locale.ROOT);
      schema.fieldMetadata(path, MapChanges.of(Collections.singletonMap(target.key(), folded)));
      return;
    }
    StructField column = SparkTypes.toSpark(field);
    StructType plain = new StructType().add(column);
    String ownKey =
        QuotingUtils.quoteIdentifier(field.name()) + key.substring(target.column().length());
    StructField wanted =
        value == null
            ? column.copy(
                column.name(),
                column.dataType(),
                column.nullable(),
                new MetadataBuilder().withMetadata(column.metadata()).remove(target.key()).build())
            : ColumnProperties.apply(plain, Map.of(ownKey, value)).fields()[0];
    if (!LanceTypes.toLance(wanted).equals(LanceTypes.toLance(column))) {
      retype(key, path, field, LanceTypes.toLance(wanted));
    }
  }

  /**
   * ADD COLUMN cannot say that a column is a vector or a blob, so one with no data may become one.
   */
  private void retype(String key, List<String> path, Field field, Field wanted) {
    Set<Integer> ids = field.flatten().map(Field::id).collect(Collectors.toSet());
    if (Rules.isFilled(field)) {
      throw new InvalidInputException(
          "Cannot change '%s' while the column has a default or is generated. Drop that first."
              .formatted(key));
    }
    retyped.addAll(ids);
    if (holdsRetyped(read)) {
      throw new InvalidInputException(
          ("Cannot change '%s': it decides the column's type, and the column has data. Add a new"
                  + " column, set this property on it, then fill it with UPDATE.")
              .formatted(key));
    }
    List<String> parent = path.subList(0, path.size() - 1);
    String interim = UUID.randomUUID().toString();
    List<String> added = Stream.concat(parent.stream(), Stream.of(interim)).toList();
    schema
        .add(parent, wanted.withName(interim))
        .move(added, field.name())
        .drop(path)
        .rename(added, field.name());
  }

  private static UnsupportedFeatureException unsupported(TableChange change) {
    return new UnsupportedFeatureException(
        "A Lance table cannot be altered by %s.".formatted(change.getClass().getSimpleName()));
  }
}
