package dev.javelin.spark.internal.extension;

import dev.javelin.format.internal.option.Options;
import dev.javelin.spark.internal.options.OptionKeys;
import dev.javelin.spark.internal.table.MetadataTables;
import dev.javelin.spark.internal.table.SparkTable;
import dev.javelin.spark.internal.table.TableNames;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.RelationTimeTravel;
import org.apache.spark.sql.catalyst.analysis.UnresolvedRelation;
import org.apache.spark.sql.catalyst.plans.logical.AppendData;
import org.apache.spark.sql.catalyst.plans.logical.InsertIntoStatement;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.OverwriteByExpression;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import scala.jdk.javaapi.CollectionConverters;

/**
 * Gives a read by name the columns of the version that it reads. Spark would pass the options
 * {@code branch}, {@code tag} and {@code version} only to the scan, and its own catalog knows no
 * time travel, branches or metadata tables.
 */
final class NamedReads {
  private NamedReads() {}

  static LogicalPlan redirect(LogicalPlan node) {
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
      return replaceTable(node, relation, redirect(onBranch(relation, write), false));
    }
    return node instanceof UnresolvedRelation relation ? redirect(relation, false) : node;
  }

  static boolean isTempView(UnresolvedRelation relation) {
    return SparkSession.active()
        .sessionState()
        .catalog()
        .isTempView(relation.multipartIdentifier());
  }

  /** The options of {@code writeTo} are the command's, and not its table's. */
  private static UnresolvedRelation onBranch(UnresolvedRelation relation, V2WriteCommand write) {
    Map<String, String> options = Map.of();
    if (write instanceof AppendData append) {
      options = CollectionConverters.asJava(append.writeOptions());
    } else if (write instanceof OverwriteByExpression overwrite) {
      options = CollectionConverters.asJava(overwrite.writeOptions());
    }
    Optional<String> branch = Options.of(options).text(OptionKeys.BRANCH);
    List<String> parts =
        new ArrayList<>(CollectionConverters.asJava(relation.multipartIdentifier()));
    if (branch.isEmpty()
        || TableNames.isRefSuffix(parts.get(parts.size() - 1))
        || isTempView(relation)
        || TableNames.find(TableNames.qualify(parts)).isEmpty()) {
      return relation;
    }
    parts.add(TableNames.BRANCH_PREFIX + branch.get());
    return (UnresolvedRelation) Nodes.renamed(relation, parts);
  }

  private static LogicalPlan replaceTable(LogicalPlan node, LogicalPlan old, LogicalPlan table) {
    return table.equals(old) ? node : Nodes.with(node, LogicalPlan.class, table);
  }

  private static LogicalPlan redirect(UnresolvedRelation relation, boolean travels) {
    List<String> parts = CollectionConverters.asJava(relation.multipartIdentifier());
    String last = parts.get(parts.size() - 1);
    Map<String, String> options = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    options.putAll(relation.options().asCaseSensitiveMap());
    boolean suffixed =
        parts.size() > 1
            && (TableNames.isRefSuffix(last) || MetadataTables.named(last).isPresent());
    boolean chooses =
        Stream.of(
                OptionKeys.BRANCH,
                OptionKeys.TAG,
                OptionKeys.VERSION,
                OptionKeys.VERSION_AS_OF,
                OptionKeys.TIMESTAMP_AS_OF)
            .anyMatch(options::containsKey);
    if (!(travels || suffixed || chooses) || isTempView(relation)) {
      return relation;
    }
    TableNames.Qualified name = TableNames.qualify(parts);
    Table table = chooses || name.isInMetastore() ? TableNames.find(name).orElse(null) : null;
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
        Nodes.with(
            Nodes.renamed(relation, target),
            CaseInsensitiveStringMap.class,
            new CaseInsensitiveStringMap(options));
    return redirected.equals(relation) ? relation : redirected;
  }
}
