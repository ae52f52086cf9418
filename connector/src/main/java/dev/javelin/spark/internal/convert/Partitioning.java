package dev.javelin.spark.internal.convert;

import dev.javelin.format.internal.layout.ClusterKey;
import dev.javelin.format.internal.layout.PartitionField;
import dev.javelin.format.internal.layout.PartitionSpec;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.internal.write.TableWrite;
import dev.javelin.spark.internal.shim.ClusterBy;
import dev.javelin.spark.internal.shim.Scala;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.apache.spark.sql.connector.expressions.Expressions;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.types.StructType;
import scala.Product;
import scala.collection.Seq;

/**
 * A {@link PartitionSpec} and a {@link ClusterKey} to and from Spark's transforms, and partition
 * values as Spark's rows.
 */
public final class Partitioning {
  public static final String CLUSTER_BY = "cluster_by";

  /** Delta's parser takes every {@code CLUSTER BY} of its session, whatever the table's format. */
  private static final String DELTAS_CLUSTER_BY = "temp_cluster_by";

  private Partitioning() {}

  /** The text that {@link PartitionSpec#parse} takes. */
  public static String toTerms(Transform[] transforms) {
    return Arrays.stream(transforms)
        .filter(each -> !clusters(each))
        .map(Partitioning::toTerm)
        .collect(Collectors.joining(", "));
  }

  /** The text that {@link ClusterKey#parse} takes. */
  public static String toClusterColumns(Transform[] transforms) {
    return Arrays.stream(transforms)
        .filter(Partitioning::clusters)
        .map(Partitioning::argumentsOf)
        .collect(Collectors.joining(", "));
  }

  public static boolean clusters(Transform transform) {
    return transform.name().equalsIgnoreCase(CLUSTER_BY)
        || transform.name().equals(DELTAS_CLUSTER_BY);
  }

  /** The new columns, if this is an {@code ALTER TABLE ... CLUSTER BY}, Spark's or Delta's. */
  @SuppressWarnings("unchecked") // The type of that class's only field.
  public static Optional<List<NamedReference>> clusterColumnsOf(TableChange change) {
    return change instanceof Product deltas && deltas.productPrefix().equals("ClusterBy")
        ? Optional.of(Scala.asJava((Seq<NamedReference>) deltas.productElement(0)))
        : ClusterBy.columnsOf(change);
  }

  /**
   * A write with the partitions and the clustering that are stated.
   *
   * @param whole whether the table is to lose the one that is not
   */
  public static TableWrite applyTo(TableWrite write, Transform[] stated, boolean whole) {
    String terms = toTerms(stated);
    String columns = toClusterColumns(stated);
    TableWrite partitioned = terms.isEmpty() && !whole ? write : write.partitionedBy(terms);
    return columns.isEmpty() && !whole ? partitioned : partitioned.clusteredBy(columns);
  }

  /** Refuses transforms that do not fit the columns of a new table. */
  public static void check(Transform[] transforms, StructType columns) {
    if (transforms.length > 0) {
      Schema table = IncomingSchemas.forNewTable(columns).withIdsFrom(0);
      PartitionSpec.parse(toTerms(transforms), table);
      ClusterKey.parse(toClusterColumns(transforms), table);
    }
  }

  public static Transform[] toTransforms(PartitionSpec spec) {
    return toTransforms(spec, ClusterKey.NONE);
  }

  public static Transform[] toTransforms(PartitionSpec spec, ClusterKey clustering) {
    List<NamedReference> columns =
        clustering.parts().stream().map(part -> Expressions.column(quoted(part.path()))).toList();
    return Stream.concat(
            spec.fields().stream().map(Partitioning::toTransform),
            columns.isEmpty() ? Stream.empty() : Stream.of(ClusterBy.transform(columns)))
        .toArray(Transform[]::new);
  }

  /** A field for each of the spec's, of the type of {@link PartitionSpec#toJava}. */
  public static StructType resultsOf(PartitionSpec spec) {
    StructType results = new StructType();
    for (int i = 0; i < spec.fields().size(); i++) {
      results =
          results.add(
              spec.names().get(i),
              SparkTypes.typeOf(Field.of("value", spec.fields().get(i).resultType())));
    }
    return results;
  }

  public static String quoted(List<String> path) {
    return path.stream().map(QuotingUtils::quoteIdentifier).collect(Collectors.joining("."));
  }

  private static String toTerm(Transform transform) {
    return transform.name() + "(" + argumentsOf(transform) + ")";
  }

  private static String argumentsOf(Transform transform) {
    return Arrays.stream(transform.arguments())
        .map(
            argument ->
                argument instanceof NamedReference column
                    ? quoted(List.of(column.fieldNames()))
                    : argument.describe())
        .collect(Collectors.joining(", "));
  }

  private static Transform toTransform(PartitionField field) {
    String column = quoted(field.path());
    return switch (field.transform()) {
      case IDENTITY -> Expressions.identity(column);
      case BUCKET -> Expressions.bucket(field.parameter(), column);
      case TRUNCATE ->
          Expressions.apply(
              "truncate", Expressions.literal(field.parameter()), Expressions.column(column));
      case YEARS -> Expressions.years(column);
      case MONTHS -> Expressions.months(column);
      case DAYS -> Expressions.days(column);
      case HOURS -> Expressions.hours(column);
    };
  }
}
