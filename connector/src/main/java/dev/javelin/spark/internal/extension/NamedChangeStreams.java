package dev.javelin.spark.internal.extension;

import dev.javelin.format.internal.option.Options;
import dev.javelin.spark.internal.name.TableNames;
import dev.javelin.spark.internal.options.StreamOptions;
import dev.javelin.spark.internal.shim.Nodes;
import dev.javelin.spark.internal.table.ChangeStreamTable;
import dev.javelin.spark.internal.table.SparkTable;
import java.util.Map;
import java.util.TreeMap;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.UnresolvedRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.streaming.StreamingRelationV2;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/**
 * Gives {@code readStream().table(name)} the change feed's columns. Spark loads a table by name
 * without the read's options, so the catalog cannot know that they are wanted.
 */
record NamedChangeStreams(SparkSession session) {

  LogicalPlan resolve(LogicalPlan node) {
    if (!(node instanceof UnresolvedRelation relation)
        || !relation.isStreaming()
        || !relation.options().containsKey(StreamOptions.READ_CHANGE_FEED)
        || !(TableNames.find(session, relation).orElse(null) instanceof SparkTable)
        || !StreamOptions.readsChangeFeed(Options.of(relation.options().asCaseSensitiveMap()))) {
      return node;
    }
    Map<String, String> others = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    others.putAll(relation.options().asCaseSensitiveMap());
    others.remove(StreamOptions.READ_CHANGE_FEED);
    LogicalPlan plain = Nodes.with(node, "options", new CaseInsensitiveStringMap(others));
    return withChanges(LookAhead.at(session, plain), relation.options());
  }

  private static LogicalPlan withChanges(LogicalPlan node, CaseInsensitiveStringMap options) {
    if (!(node instanceof StreamingRelationV2 stream
        && stream.table() instanceof SparkTable table)) {
      return node.mapChildren(child -> withChanges(child, options));
    }
    ChangeStreamTable changes = new ChangeStreamTable(table);
    LogicalPlan swapped = Nodes.with(node, "table", changes);
    return Nodes.with(
        Nodes.with(swapped, "extraOptions", options),
        "output",
        DataTypeUtils.toAttributes(changes.schema()));
  }
}
