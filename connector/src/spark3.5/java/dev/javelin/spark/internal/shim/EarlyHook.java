package dev.javelin.spark.internal.shim;

import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.spark.sql.catalyst.analysis.Analyzer;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;

/**
 * Takes the place of one of the last rules that Spark 3.5 runs before it resolves names, and runs
 * ours after it. The analyzer asks for that rule anew for each plan.
 */
final class EarlyHook extends Analyzer.WindowsSubstitution$ {
  private final Rule<LogicalPlan> original;
  private final Rule<LogicalPlan> added;

  private EarlyHook(Analyzer analyzer, Rule<LogicalPlan> added) {
    analyzer.super();
    original = analyzer.WindowsSubstitution();
    this.added = added;
  }

  static boolean isIn(Analyzer analyzer) {
    return analyzer.WindowsSubstitution() instanceof EarlyHook;
  }

  static void putInto(Analyzer analyzer, Rule<LogicalPlan> rule) throws IllegalAccessException {
    synchronized (analyzer) {
      if (!isIn(analyzer)) {
        FieldUtils.writeField(
            analyzer, "WindowsSubstitution$module", new EarlyHook(analyzer, rule), true);
      }
    }
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    return added.apply(original.apply(plan));
  }
}
