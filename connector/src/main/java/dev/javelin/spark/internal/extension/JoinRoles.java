package dev.javelin.spark.internal.extension;

import static dev.javelin.spark.internal.shim.Scala.asJava;

import dev.javelin.spark.internal.catalog.BaseCatalog;
import dev.javelin.spark.internal.isolation.SecondPass;
import dev.javelin.spark.internal.name.Catalogs;
import dev.javelin.spark.internal.name.TableNames;
import dev.javelin.spark.internal.read.Conditions;
import dev.javelin.spark.internal.read.JoinRole;
import dev.javelin.spark.internal.read.KeyHint;
import dev.javelin.spark.internal.read.LanceScan;
import dev.javelin.spark.internal.search.SearchCall;
import dev.javelin.spark.internal.shim.Nodes;
import dev.javelin.spark.internal.table.SparkTable;
import dev.javelin.spark.internal.version.TableRef;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Exists;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.ListQuery;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LocalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Subquery;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.connector.write.RowLevelOperationTable;
import org.apache.spark.sql.execution.LogicalRDD;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;
import org.apache.spark.sql.execution.dynamicpruning.PartitionPruning$;
import org.apache.spark.sql.internal.SQLConf;
import scala.Option;

/**
 * Chooses the columns that scans offer for runtime filters. For each filter, Spark copies the
 * join's other side into a subquery, with the filters that this side already has. Were every key
 * offered, a plan would double with each join. So no scan both takes keys and gives them, and those
 * that are largest beside their other sides take first.
 *
 * <p>Spark takes keys only from a side in which it sees a filter, for any format's partitions and
 * for bloom filters. So the scans of such a side leave their filters in the plan.
 */
final class JoinRoles {
  /** Each filter is a subquery to plan, and the first few leave little for the rest to skip. */
  private static final int MAX_KEYS_PER_SCAN = 4;

  private static final PartitionPruning$ PRUNING = PartitionPruning$.MODULE$;

  record Key(DataSourceV2Relation scan, String column) {}

  /** The filtered sides whose keys Spark would bring to each column, were it offered. */
  private final Map<Key, List<LogicalPlan>> givers = new LinkedHashMap<>();

  private final Map<LogicalPlan, Set<String>> taking = new HashMap<>();
  private final Set<LogicalPlan> giving = new HashSet<>();
  private final Set<LogicalPlan> showingFilters = new HashSet<>();
  private final List<LogicalPlan> aggregates = new ArrayList<>();
  private final MatchingLayouts layouts = new MatchingLayouts();

  /** The columns that have a {@link KeyHint}, and so need no keys. */
  private final Set<Key> hinted = new HashSet<>();

  private final IdentityHashMap<LogicalPlan, Boolean> largeLeaves = new IdentityHashMap<>();

  private JoinRoles() {}

  /** Runs just before scans are built, while their filters are still in the plan. */
  static LogicalPlan assign(SparkSession session, LogicalPlan plan) {
    if (scansOf(plan).isEmpty()) {
      return plan;
    }
    JoinRoles roles = new JoinRoles();
    roles.survey(plan);
    roles.givers.keySet().removeAll(roles.hinted);
    if (plan instanceof Subquery) {
      // A search applies its filter's predicate itself, if nothing is left above the scan.
      if (!SearchCall.mayBeFilter(plan)) {
        roles.showFilters(plan);
      }
      // It may become one side of a join, with the whole query around it as the other.
      asJava(plan.output()).forEach(column -> keysOf(column, plan).forEach(roles.givers::remove));
      // Its own subqueries were planned first. Each level that took keys would copy those below.
      roles.givers.values().removeIf(sides -> sides.stream().anyMatch(JoinRoles::takesKeys));
    }
    roles.spareRepeatedWork();
    roles.choose();
    roles.showAlike(plan);
    return roles.taking.isEmpty() && roles.showingFilters.isEmpty() && roles.layouts.isEmpty()
        ? plan
        : plan.transformUp(PlanRule.everywhere(node -> roles.apply(session, node)));
  }

  private void survey(LogicalPlan node) {
    asJava(node.children()).forEach(this::survey);
    if (node instanceof Join join) {
      List<JoinKey> keys = JoinKey.of(join);
      keys.stream().filter(JoinKey::isPrunable).forEach(this::surveyJoinKey);
      layouts.survey(join, keys);
    } else if (node instanceof Aggregate) {
      aggregates.add(node);
    } else if (node instanceof Filter filter) {
      // IN and EXISTS become joins only after scans are built.
      for (Expression part : Conditions.conjuncts(filter.condition())) {
        var subquery = part.find(list -> list instanceof ListQuery || list instanceof Exists);
        if (KeyHint.is(part)) {
          hinted.addAll(keysOf(part.children().head(), filter.child()));
        } else if (subquery.isDefined()) {
          for (Attribute column : asJava(part.references().toSeq())) {
            note(column, filter.child(), ((SubqueryExpression) subquery.get()).plan());
          }
        }
      }
    }
  }

  private void surveyJoinKey(JoinKey key) {
    LogicalPlan other = key.theirRows();
    if (!isFiltered(other)) {
      return;
    }
    boolean bloom = isWorthBloomFilter(key.ownRows());
    if (bloom || isOthersPartition(key)) {
      showFilters(other);
    }
    // Keys come only with a broadcast, and a column that awaits them gets no bloom filter.
    if (!bloom || mayBeBroadcast(key)) {
      note(key.own(), key.ownRows(), other);
    }
  }

  private boolean isWorthBloomFilter(LogicalPlan side) {
    SQLConf conf = SQLConf.get();
    long least =
        (Long) conf.getConf(SQLConf.RUNTIME_BLOOM_FILTER_APPLICATION_SIDE_SCAN_SIZE_THRESHOLD());
    return conf.runtimeFilterBloomFilterEnabled()
        && side.exists(
            node ->
                node.children().isEmpty()
                    && largeLeaves.computeIfAbsent(node, leaf -> isLarge(leaf, least)));
  }

  /** Other formats tell their sizes only once their scans are built. */
  private static boolean isLarge(LogicalPlan leaf, long bytes) {
    return isOthersTable(leaf) || SecondPass.bytesOf(leaf).orElse(0) >= bytes;
  }

  private static boolean isOthersTable(LogicalPlan leaf) {
    return leaf instanceof DataSourceV2Relation relation
        && ReadScope.tableOf(leaf).isEmpty()
        && !(relation.table() instanceof RowLevelOperationTable);
  }

  private static boolean isOthersPartition(JoinKey key) {
    return PRUNING.getFilterableTableScan(key.own(), key.ownRows()).isDefined()
        || PRUNING
            .findExpressionAndTrackLineageDown(key.own(), key.ownRows())
            .exists(found -> isOthersTable(found._2()));
  }

  /** Without costing, Spark takes the size of a join for the product of its sides'. */
  private static boolean mayBeBroadcast(JoinKey key) {
    SQLConf conf = SQLConf.get();
    return MatchingLayouts.asksForBroadcast(key.join())
        || !conf.dynamicPartitionPruningReuseBroadcastOnly()
        || (conf.autoBroadcastJoinThreshold() > 0
            && (conf.cboEnabled()
                || !key.theirRows().containsPattern(TreePattern.INNER_LIKE_JOIN())));
  }

  private void note(Expression key, LogicalPlan side, LogicalPlan other) {
    keysOf(key, side).forEach(k -> givers.computeIfAbsent(k, none -> new ArrayList<>()).add(other));
  }

  /**
   * Spark computes equal aggregates once. Keys from outside would make them differ, and that costs
   * more than a lesser table of theirs can save.
   */
  private void spareRepeatedWork() {
    for (LogicalPlan aggregate : givers.isEmpty() ? List.<LogicalPlan>of() : aggregates) {
      if (aggregates.stream().filter(aggregate::sameResult).count() > 1) {
        List<DataSourceV2Relation> inside = scansOf(aggregate);
        long most = inside.stream().mapToLong(JoinRoles::rows).max().orElse(0);
        givers.forEach(
            (key, sides) -> {
              if (inside.contains(key.scan()) && rows(key.scan()) < most) {
                sides.removeIf(side -> !aggregate.exists(side::equals));
              }
            });
      }
    }
    givers.values().removeIf(List::isEmpty);
  }

  private void choose() {
    Map<Key, List<DataSourceV2Relation>> sources = new HashMap<>();
    givers.forEach(
        (key, sides) ->
            sources.put(key, sides.stream().flatMap(side -> scansOf(side).stream()).toList()));
    List<Key> keys = new ArrayList<>(givers.keySet());
    Map<Key, Integer> turns = keys.stream().collect(Collectors.toMap(key -> key, this::turnOf));
    keys.sort(
        Comparator.<Key>comparingInt(key -> turns.getOrDefault(key, 0))
            .thenComparingLong(
                key ->
                    sources.getOrDefault(key, List.of()).stream().mapToLong(JoinRoles::rows).sum()
                        - rows(key.scan())));
    for (Key key : keys) {
      List<DataSourceV2Relation> from = sources.getOrDefault(key, List.of());
      if (!giving.contains(key.scan())
          && Collections.disjoint(taking.keySet(), from)
          && taking.getOrDefault(key.scan(), Set.of()).size() < MAX_KEYS_PER_SCAN) {
        taking.computeIfAbsent(key.scan(), scan -> new HashSet<>()).add(key.column());
        giving.addAll(from);
        givers.getOrDefault(key, List.of()).forEach(this::showFilters);
      }
    }
  }

  /**
   * Keys from smaller tables for a column of the partitions come first, since they leave out whole
   * files. A table that can be broadcast does better to give keys than to take those of a side that
   * only a subquery filters, or of a subquery itself.
   */
  private int turnOf(Key key) {
    List<LogicalPlan> joined =
        givers.getOrDefault(key, List.of()).stream()
            .filter(side -> !side.exists(DataSourceV2ScanRelation.class::isInstance))
            .toList();
    if (isPartitionedBy(key) && joined.stream().anyMatch(side -> rowsIn(side) < rows(key.scan()))) {
      return -1;
    }
    if (joined.stream().anyMatch(side -> side.exists(JoinRoles::isSelective))
        || SecondPass.bytesOf(key.scan()).orElse(0) > SQLConf.get().autoBroadcastJoinThreshold()) {
      return 0;
    }
    return joined.isEmpty() ? 2 : 1;
  }

  private static boolean isPartitionedBy(Key key) {
    return Stream.of(key.scan().table().partitioning())
        .flatMap(transform -> Stream.of(transform.references()))
        .anyMatch(column -> List.of(column.fieldNames()).equals(List.of(key.column())));
  }

  private static long rowsIn(LogicalPlan side) {
    return scansOf(side).stream().mapToLong(JoinRoles::rows).sum();
  }

  private static boolean isSelective(LogicalPlan node) {
    return node instanceof Filter filter && PRUNING.isLikelySelective(filter.condition());
  }

  private void showFilters(LogicalPlan side) {
    showingFilters.addAll(ableToShow(side).toList());
  }

  /** Spark reuses the work of two equal scans only if the filters above them are equal too. */
  private void showAlike(LogicalPlan plan) {
    Set<TableRef> shown = showingFilters.stream().map(JoinRoles::refOf).collect(Collectors.toSet());
    ableToShow(plan).filter(scan -> shown.contains(refOf(scan))).forEach(showingFilters::add);
  }

  private static TableRef refOf(LogicalPlan scan) {
    return tableOf(scan).orElseThrow().ref();
  }

  /** None below a limit or an aggregate of all rows, which a visible filter keeps out of a scan. */
  private static Stream<LogicalPlan> ableToShow(LogicalPlan node) {
    if (tableOf(node).isPresent()) {
      return Stream.of(node);
    }
    boolean reduces =
        node instanceof LocalLimit
            || (node instanceof Aggregate all && all.groupingExpressions().isEmpty());
    return reduces && !node.containsPattern(TreePattern.JOIN())
        ? Stream.empty()
        : asJava(node.children()).stream().flatMap(JoinRoles::ableToShow);
  }

  private LogicalPlan apply(SparkSession session, LogicalPlan node) {
    if (!(ReadScope.tableOf(node).orElse(null) instanceof SparkTable table)) {
      return node;
    }
    JoinRole role =
        new JoinRole(
            taking.getOrDefault(node, Set.of()), showingFilters.contains(node), layouts.of(node));
    LogicalPlan joining = Nodes.with(node, "table", table.joining(role));
    // Spark seeks a layout's transforms in the relation's catalog.
    return role.groups().isEmpty()
            || ((DataSourceV2Relation) node).catalog().exists(BaseCatalog.class::isInstance)
        ? joining
        : Nodes.with(
            joining,
            "catalog",
            Option.apply(new Catalogs(session).named(TableNames.METASTORE_CATALOG)));
  }

  /** The column that a key is, where it is one of a Lance table. */
  static List<Key> keysOf(Expression key, LogicalPlan side) {
    return asJava(PRUNING.findExpressionAndTrackLineageDown(key, side)).stream()
        .filter(found -> found._1() instanceof Attribute && tableOf(found._2()).isPresent())
        .flatMap(
            found ->
                // The key is spelled as in the query, and the table's own column as it is stored.
                asJava(found._2().output()).stream()
                    .filter(column -> column.exprId().equals(((Attribute) found._1()).exprId()))
                    .map(column -> new Key((DataSourceV2Relation) found._2(), column.name())))
        .toList();
  }

  private static boolean takesKeys(LogicalPlan planned) {
    return planned.exists(
        node -> LanceScan.in(node).filter(scan -> scan.filterAttributes().length > 0).isPresent());
  }

  /** Spark 4.3 takes rows that are at hand, such as a list of keys, for a filter too. */
  private static boolean isFiltered(LogicalPlan side) {
    return side.collectLeaves()
            .forall(leaf -> leaf instanceof LocalRelation || leaf instanceof LogicalRDD)
        || hasFilter(side);
  }

  static boolean hasFilter(LogicalPlan side) {
    return side.exists(
        node ->
            node instanceof Filter filter
                && (PRUNING.isLikelySelective(filter.condition())
                    || SubqueryExpression.hasSubquery(filter.condition())));
  }

  private static List<DataSourceV2Relation> scansOf(LogicalPlan plan) {
    return asJava(plan.collectLeaves()).stream()
        .filter(leaf -> tableOf(leaf).isPresent())
        .map(DataSourceV2Relation.class::cast)
        .toList();
  }

  private static long rows(DataSourceV2Relation scan) {
    return ((SparkTable) scan.table()).version().rowCount();
  }

  private static Optional<SparkTable> tableOf(LogicalPlan node) {
    return ReadScope.tableOf(node).filter(SparkTable.class::isInstance).map(SparkTable.class::cast);
  }
}
