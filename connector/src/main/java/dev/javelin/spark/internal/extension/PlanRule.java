package dev.javelin.spark.internal.extension;

import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;
import scala.runtime.AbstractPartialFunction;

/** A Catalyst rule made of a Java function. */
public final class PlanRule extends Rule<LogicalPlan> {
  private final String name;
  private final UnaryOperator<LogicalPlan> rewrite;

  /** A rule that is given the whole plan. */
  public PlanRule(String name, UnaryOperator<LogicalPlan> rewrite) {
    this.name = name;
    this.rewrite = rewrite;
  }

  /** An analyzer rule that is given each node that is not analyzed yet, parents first. */
  public static PlanRule perNode(String name, UnaryOperator<LogicalPlan> rewrite) {
    return new PlanRule(name, plan -> plan.resolveOperatorsDown(everywhere(rewrite)));
  }

  /** A function in the form that Catalyst's {@code transform} methods take. */
  public static <T> scala.PartialFunction<T, T> everywhere(UnaryOperator<T> function) {
    return new AbstractPartialFunction<>() {
      @Override
      public boolean isDefinedAt(T node) {
        return true;
      }

      @Override
      public T apply(T node) {
        return function.apply(node);
      }
    };
  }

  /**
   * A copy of a node whose first field of a type has another value. Nodes gain fields from one
   * Spark release to the next, so their constructors cannot be called.
   */
  public static <T> LogicalPlan with(LogicalPlan node, Class<T> type, T value) {
    Object[] fields = new Object[node.productArity()];
    boolean replaced = false;
    for (int i = 0; i < fields.length; i++) {
      boolean wanted = !replaced && type.isInstance(node.productElement(i));
      fields[i] = wanted ? value : node.productElement(i);
      replaced |= wanted;
    }
    return node.makeCopy(fields);
  }

  /** A copy of an unresolved node with another multi-part name. */
  static LogicalPlan renamed(LogicalPlan node, List<String> parts) {
    return with(node, Seq.class, CollectionConverters.asScala(parts).toList());
  }

  @Override
  public String ruleName() {
    return name;
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    return rewrite.apply(plan);
  }
}
