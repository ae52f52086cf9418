package dev.javelin.spark.internal.extension;

import dev.javelin.format.error.InvalidOptionException;
import dev.javelin.format.internal.option.Options;
import dev.javelin.spark.internal.name.TableNames;
import dev.javelin.spark.internal.options.OptionKeys;
import dev.javelin.spark.internal.options.RangeOptions;
import dev.javelin.spark.internal.options.Redaction;
import dev.javelin.spark.internal.options.StreamOptions;
import dev.javelin.spark.internal.shim.Nodes;
import dev.javelin.spark.internal.shim.Scala;
import dev.javelin.spark.internal.table.SparkTable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.UnresolvedRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.View;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** Refuses the options of a name that would choose rows, where no scan or write would see them. */
record DroppedOptions(SparkSession session) {

  void refuse(UnresolvedRelation relation) {
    Map<String, String> given = new HashMap<>(relation.options().asCaseSensitiveMap());
    given.keySet().removeIf(OptionKeys::isSparksNote);
    if (given.isEmpty()) {
      return;
    }
    Redaction.hideOptions(given); // The error for a missing table shows its options.
    Options options = Options.of(given);
    Optional<String> start = StreamOptions.startAmong(options);
    Optional<String> choice = OptionKeys.choosingRowsAmong(options).or(() -> start);
    if (choice.isEmpty()) {
      return;
    }
    List<String> parts = Scala.asJava(relation.multipartIdentifier());
    TableNames.Qualified name = TableNames.qualify(session, parts);
    boolean temporary = TableNames.isTempView(session, parts);
    if (!temporary && TableNames.find(session, name).isPresent()) {
      refuseBesideSuffix(name.name().name(), options);
      if (!relation.isStreaming()) {
        RangeOptions.refuse(options);
      }
    } else if ((temporary || name.isInMetastore()) && isViewOfOurs(relation)) {
      throw new InvalidOptionException(
          choice.get(),
          ("%s is a view, and Spark would drop its option %s. Give the option with the table's own"
                  + " name or path, or where the view is defined.")
              .formatted(relation.tableName(), choice.get()));
    }
  }

  /** In {@code t.tag_a} the name has chosen, and an option may only agree. */
  static void refuseBesideSuffix(String last, Options options) {
    if (!TableNames.isRefSuffix(last)) {
      return;
    }
    int split = last.indexOf('_');
    for (String key : List.of(OptionKeys.BRANCH, OptionKeys.TAG)) {
      Optional<String> value = options.text(key);
      boolean agrees =
          key.equalsIgnoreCase(last.substring(0, split))
              && value.equals(Optional.of(last.substring(split + 1)));
      if (value.isPresent() && !agrees) {
        throw new InvalidOptionException(
            key,
            "The name ends in %s, but the option %s is %s. Keep one."
                .formatted(last, key, value.get()));
      }
    }
  }

  private boolean isViewOfOurs(UnresolvedRelation relation) {
    LogicalPlan plain = Nodes.with(relation, "options", CaseInsensitiveStringMap.empty());
    LogicalPlan plan = LookAhead.at(session, plain);
    return plan.exists(node -> node instanceof View && readsOurs(node));
  }

  private static boolean readsOurs(LogicalPlan plan) {
    return plan.exists(
        node ->
            Nodes.holds(node, SparkTable.class::isInstance)
                || node.subqueries().exists(DroppedOptions::readsOurs));
  }
}
