package dev.javelin.spark.internal.write;

import dev.javelin.format.internal.commit.Rules;
import dev.javelin.format.internal.layout.PartitionField;
import dev.javelin.format.internal.layout.PartitionSpec;
import dev.javelin.format.internal.option.Options;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.internal.write.WriteSettings;
import dev.javelin.spark.internal.convert.Partitioning;
import dev.javelin.spark.internal.isolation.SecondPass;
import dev.javelin.spark.internal.options.OptionKeys;
import dev.javelin.spark.internal.shim.Nodes;
import dev.javelin.spark.internal.shim.Scala;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.ApplyFunctionExpression;
import org.apache.spark.sql.catalyst.expressions.BitwiseAnd;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.V2ExpressionUtils;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.RepartitionByExpression;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.connector.catalog.FunctionCatalog;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.functions.BoundFunction;
import org.apache.spark.sql.connector.catalog.functions.UnboundFunction;
import org.apache.spark.sql.connector.distributions.Distribution;
import org.apache.spark.sql.connector.distributions.Distributions;
import org.apache.spark.sql.connector.expressions.Expression;
import org.apache.spark.sql.connector.expressions.Expressions;
import org.apache.spark.sql.connector.expressions.SortDirection;
import org.apache.spark.sql.connector.expressions.SortOrder;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.connector.write.RequiresDistributionAndOrdering;
import org.apache.spark.sql.connector.write.RowLevelOperationTable;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;
import org.apache.spark.sql.execution.datasources.v2.DistributionAndOrderingUtils;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import scala.Option;

/**
 * What a write asks of Spark: each partition's rows in few tasks, and together there. A write
 * cannot ask by {@link RequiresDistributionAndOrdering} itself, since Spark would look for the
 * transforms in the table's catalog, which for {@code spark_catalog} is not ours.
 */
public final class Arrangement {
  /** A write that has one. */
  public interface Asking {
    Arrangement arrangement();
  }

  private enum Mode {
    HASH,
    NONE
  }

  private final PartitionSpec spec;
  private final WriteSettings settings;
  private final Mode mode;
  private List<BoundRule> generated = List.of();

  Arrangement(PartitionSpec spec, Options options) {
    this.spec = spec;
    settings = WriteSettings.from(options);
    mode =
        spec.isEmpty()
            ? Mode.NONE
            : options.choice(Mode.class, OptionKeys.DISTRIBUTION_MODE).orElse(Mode.HASH);
  }

  /**
   * Has rows that leave out a generated partition column arranged by the value that it will get.
   */
  Arrangement generating(Rules rules) {
    generated =
        rules.generated().stream()
            .filter(column -> spec.readsAny(Schema.of(column).ids()))
            .flatMap(column -> Rules.generationOf(column).stream())
            .map(rule -> BoundRule.of(rule, rules.schema()))
            .toList();
    return this;
  }

  /** The query with a shuffle and a sort; nothing if it needs none, or has them already. */
  public Optional<LogicalPlan> applyTo(LogicalPlan query) {
    List<NamedExpression> given = List.copyOf(Scala.asJava(query.output()));
    List<NamedExpression> columns = new ArrayList<>(given);
    generated.stream()
        .filter(column -> !has(query.schema(), List.of(column.rule().name())))
        .forEach(column -> column.on(query).ifPresent(columns::add));
    if (columns.size() == given.size()) {
      return arrange(query, mode);
    }
    return query instanceof Project project && hasKey(project.child())
        ? Optional.empty()
        : arrange(new Project(Scala.seq(columns), query), mode)
            .map(arranged -> new Project(Scala.seq(given), arranged));
  }

  /**
   * Like {@link #applyTo}, for a MERGE's rows, which Spark has shuffled by fragment. Inserts have
   * the number of the task that they come from in its place.
   */
  Optional<LogicalPlan> applyToInserts(LogicalPlan query) {
    LogicalPlan unsorted = query instanceof Sort sort ? sort.child() : query;
    if (hasKey(query) || !(unsorted instanceof RepartitionByExpression shuffle)) {
      return Optional.empty();
    }
    return arrange(shuffle.child(), Mode.NONE).map(sorted -> withInserts(shuffle, (Sort) sorted));
  }

  private LogicalPlan withInserts(RepartitionByExpression shuffle, Sort byKey) {
    var order = byKey.order().head();
    var fragment = shuffle.partitionExpressions().head();
    NamedExpression address = V2ExpressionUtils.resolveRef(RowChangeWrite.ADDRESS, shuffle);
    // One long orders both kinds of row. They may alternate, since they go to different files.
    var place = new Coalesce(Scala.seq(List.of(address.toAttribute(), order.child())));
    var inserted = new IsNull(address.toAttribute());
    var salt = new BitwiseAnd(fragment, new Literal(saltMask(shuffle), DataTypes.IntegerType));
    var keys =
        List.of(
            new If(inserted, salt, fragment),
            new If(inserted, order.child(), new Literal(0L, DataTypes.LongType)));
    LogicalPlan spread =
        mode == Mode.HASH ? Nodes.with(shuffle, "partitionExpressions", Scala.seq(keys)) : shuffle;
    return Nodes.with(
        Nodes.with(byKey, "child", spread),
        "order",
        Scala.seq(List.of(Nodes.with(order, "child", place))));
  }

  /**
   * Spark cannot split a task of this shuffle, since a fragment's rows must stay together. So a
   * partition gets about as many tasks as it would need if the whole source fell into it.
   */
  private static int saltMask(LogicalPlan merge) {
    double sourceBytes =
        Scala.asJava(merge.collectLeaves()).stream()
            .filter(
                leaf ->
                    !(leaf instanceof DataSourceV2ScanRelation scan
                        && scan.relation().table() instanceof RowLevelOperationTable))
            .mapToDouble(leaf -> (double) SecondPass.bytesOf(leaf).orElse(Long.MAX_VALUE))
            .sum();
    int tasks = (int) (sourceBytes / SQLConf.get().filesMaxPartitionBytes());
    return Integer.highestOneBit(Math.max(1, tasks)) - 1;
  }

  private Optional<LogicalPlan> arrange(LogicalPlan query, Mode wanted) {
    List<PartitionField> given =
        spec.fields().stream().filter(field -> has(query.schema(), field.path())).toList();
    if (given.isEmpty() || hasKey(query)) {
      return Optional.empty();
    }
    Transform key =
        Expressions.apply(
            PartitionKey.NAME,
            given.stream()
                .map(field -> Expressions.column(Partitioning.quoted(field.path())))
                .toArray(Expression[]::new));
    return Optional.of(
        DistributionAndOrderingUtils.prepareQuery(
            new Request(key, wanted), query, Option.apply(new OneFunction(given, settings))));
  }

  private static boolean hasKey(LogicalPlan node) {
    return node.expressions().exists(order -> order.exists(Arrangement::isKey));
  }

  private static boolean isKey(Object expression) {
    return expression instanceof ApplyFunctionExpression call
        && call.function() instanceof PartitionKey;
  }

  /** A column that the rows lack is null in all of them. */
  private static boolean has(DataType type, List<String> path) {
    if (path.isEmpty() || !(type instanceof StructType struct)) {
      return path.isEmpty();
    }
    boolean exact = SQLConf.get().caseSensitiveAnalysis();
    List<StructField> named =
        Arrays.stream(struct.fields())
            .filter(
                field ->
                    exact
                        ? field.name().equals(path.get(0))
                        : field.name().equalsIgnoreCase(path.get(0)))
            .toList();
    return named.size() == 1 && has(named.get(0).dataType(), path.subList(1, path.size()));
  }

  private record Request(Transform key, Mode mode) implements RequiresDistributionAndOrdering {
    @Override
    public Distribution requiredDistribution() {
      return mode == Mode.HASH
          ? Distributions.clustered(new Expression[] {key})
          : Distributions.unspecified();
    }

    /** Spark may then split a large partition over several tasks. */
    @Override
    public boolean distributionStrictlyRequired() {
      return false;
    }

    @Override
    public SortOrder[] requiredOrdering() {
      return new SortOrder[] {Expressions.sort(key, SortDirection.ASCENDING)};
    }
  }

  private record OneFunction(List<PartitionField> fields, WriteSettings settings)
      implements FunctionCatalog, UnboundFunction {
    @Override
    public void initialize(String name, CaseInsensitiveStringMap options) {}

    @Override
    public String name() {
      return PartitionKey.NAME;
    }

    @Override
    public String description() {
      return name();
    }

    @Override
    public Identifier[] listFunctions(String[] namespace) {
      return new Identifier[0];
    }

    @Override
    public UnboundFunction loadFunction(Identifier function) {
      return this;
    }

    @Override
    public BoundFunction bind(StructType arguments) {
      return new PartitionKey(fields, arguments, settings);
    }
  }
}
