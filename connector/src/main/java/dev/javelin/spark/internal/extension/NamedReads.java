package dev.javelin.spark.internal.extension;

import dev.javelin.format.internal.option.Options;
import dev.javelin.spark.internal.name.TableNames;
import dev.javelin.spark.internal.options.OptionKeys;
import dev.javelin.spark.internal.shim.Nodes;
import dev.javelin.spark.internal.shim.Scala;
import dev.javelin.spark.internal.shim.Shims;
import dev.javelin.spark.internal.table.MetadataTables;
import dev.javelin.spark.internal.table.SparkTable;
import dev.javelin.spark.internal.version.TableRef;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.RelationTimeTravel;
import org.apache.spark.sql.catalyst.analysis.UnresolvedRelation;
import org.apache.spark.sql.catalyst.analysis.UnresolvedTable;
import org.apache.spark.sql.catalyst.analysis.UnresolvedTableOrView;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.plans.logical.InsertIntoStatement;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import scala.Option;

/**
 * Gives a read by name the columns of the version that it reads. Spark would pass the options
 * {@code branch}, {@code tag} and {@code version} only to the scan, and its own catalog knows no
 * time travel, branches or metadata tables.
 */
record NamedReads(SparkSession session) {

  LogicalPlan redirect(LogicalPlan node) {
    if (node instanceof RelationTimeTravel travel
        && travel.relation() instanceof UnresolvedRelation relation) {
      return replaceTable(node, relation, redirect(relation, true));
    }
    if (node instanceof InsertIntoStatement insert
        && insert.table() instanceof UnresolvedRelation relation) {
      return replaceTable(node, relation, redirect(relation, false));
    }
    if (node instanceof V2WriteCommand write
        && write.table() instanceof UnresolvedRelation relation) {
      return replaceTable(node, relation, redirect(onBranch(relation, optionsOf(write)), false));
    }
    if (node instanceof V2WriteCommand write
        && write.table() instanceof DataSourceV2Relation relation
        && relation.table() instanceof SparkTable table) {
      return replaceTable(node, relation, onBranch(relation, table, optionsOf(write)));
    }
    if (node instanceof UnresolvedTable table) {
      return redirectTarget(node, Scala.asJava(table.multipartIdentifier()));
    }
    if (node instanceof UnresolvedTableOrView table) {
      return redirectTarget(node, Scala.asJava(table.multipartIdentifier()));
    }
    return node instanceof UnresolvedRelation relation
        ? travelling(redirect(relation, false))
        : node;
  }

  /** The target of a command such as {@code ALTER TABLE} or {@code DESCRIBE}. */
  private LogicalPlan redirectTarget(LogicalPlan table, List<String> parts) {
    if (parts.size() < 2 || !TableNames.isRefSuffix(parts.get(parts.size() - 1))) {
      return table;
    }
    TableNames.Qualified name = TableNames.qualify(session, parts);
    if (!name.isInMetastore() || TableNames.find(session, name).isEmpty()) {
      return table;
    }
    List<String> target = TableNames.parts(TableNames.METASTORE_CATALOG, name.name());
    return Nodes.with(table, "multipartIdentifier", Scala.seq(target));
  }

  /** The options of {@code writeTo} are the command's, and not its table's. */
  private static Options optionsOf(V2WriteCommand write) {
    return Nodes.find((LogicalPlan) write, "writeOptions")
        .map(NamedReads::asOptions)
        .orElse(Options.NONE);
  }

  @SuppressWarnings("unchecked")
  private static Options asOptions(Object options) {
    return Options.of(Scala.asJava((scala.collection.Map<String, String>) options));
  }

  /** {@code insertInto} and {@code saveAsTable} load their table themselves, without options. */
  private static LogicalPlan onBranch(
      DataSourceV2Relation relation, SparkTable table, Options options) {
    if (relation.identifier().isDefined()) {
      DroppedOptions.refuseBesideSuffix(relation.identifier().get().name(), options);
    }
    TableRef branch = table.ref().select(options);
    return branch.equals(table.ref())
        ? relation
        : DataSourceV2Relation.create(
            SparkTable.load(table.name(), branch), Option.empty(), Option.empty());
  }

  private UnresolvedRelation onBranch(UnresolvedRelation relation, Options options) {
    Optional<String> branch = options.text(OptionKeys.BRANCH);
    List<String> parts = new ArrayList<>(Scala.asJava(relation.multipartIdentifier()));
    if (branch.isEmpty() || TableNames.find(session, relation).isEmpty()) {
      return relation;
    }
    String last = parts.get(parts.size() - 1);
    if (TableNames.isRefSuffix(last)) {
      DroppedOptions.refuseBesideSuffix(last, options);
      return relation;
    }
    parts.add(TableNames.BRANCH_PREFIX + branch.get());
    return (UnresolvedRelation) renamed(relation, parts);
  }

  private static LogicalPlan renamed(UnresolvedRelation relation, List<String> parts) {
    return Nodes.with(relation, "multipartIdentifier", Scala.seq(parts));
  }

  private static LogicalPlan replaceTable(LogicalPlan node, LogicalPlan old, LogicalPlan table) {
    return table.equals(old) ? node : Nodes.replacing(node, old, table);
  }

  private LogicalPlan redirect(UnresolvedRelation relation, boolean travels) {
    new DroppedOptions(session).refuse(relation);
    List<String> parts = Scala.asJava(relation.multipartIdentifier());
    String last = parts.get(parts.size() - 1);
    Map<String, String> options = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    options.putAll(relation.options().asCaseSensitiveMap());
    boolean suffixed =
        parts.size() > 1
            && (TableNames.isRefSuffix(last) || MetadataTables.named(last).isPresent());
    boolean chooses = OptionKeys.VERSIONS.stream().anyMatch(options::containsKey);
    if (!(travels || suffixed || chooses) || TableNames.isTempView(session, parts)) {
      return relation;
    }
    TableNames.Qualified name = TableNames.qualify(session, parts);
    Table table =
        chooses || name.isInMetastore() ? TableNames.find(session, name).orElse(null) : null;
    if (table == null) {
      return relation;
    }
    List<String> target = new ArrayList<>();
    target.add(name.isInMetastore() ? TableNames.METASTORE_CATALOG : name.catalog().name());
    target.addAll(TableNames.parts(name.name()));
    if (table instanceof SparkTable && !TableNames.isRefSuffix(last)) {
      Optional.ofNullable(options.get(OptionKeys.TAG))
          .map(tag -> TableNames.TAG_PREFIX + tag)
          .or(
              () ->
                  Optional.ofNullable(options.get(OptionKeys.BRANCH))
                      .map(TableNames.BRANCH_PREFIX::concat))
          .ifPresent(target::add);
    }
    if (options.containsKey(OptionKeys.VERSION)) {
      options.putIfAbsent(OptionKeys.VERSION_AS_OF, options.get(OptionKeys.VERSION));
    }
    LogicalPlan redirected =
        Nodes.with(renamed(relation, target), "options", new CaseInsensitiveStringMap(options));
    return redirected.equals(relation) ? relation : redirected;
  }

  /** Spells a read's options of time travel as the clause, which is all that Spark 3.5 heeds. */
  private LogicalPlan travelling(LogicalPlan read) {
    if (Shims.TRAVELS_BY_OPTIONS
        || !(read instanceof UnresolvedRelation relation)
        || relation.isStreaming()) {
      return read;
    }
    Options options = Options.of(relation.options().asCaseSensitiveMap());
    Optional<String> version = options.text(OptionKeys.VERSION_AS_OF);
    Optional<String> time = options.text(OptionKeys.TIMESTAMP_AS_OF);
    if ((version.isEmpty() && time.isEmpty()) || TableNames.find(session, relation).isEmpty()) {
      return read;
    }
    return new RelationTimeTravel(
        relation,
        Option.apply(time.map(text -> Literal.create(text, DataTypes.StringType)).orElse(null)),
        Option.apply(version.orElse(null)));
  }
}
