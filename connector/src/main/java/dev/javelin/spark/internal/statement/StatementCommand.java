package dev.javelin.spark.internal.statement;

import dev.javelin.spark.internal.shim.JavaNode;
import dev.javelin.spark.internal.shim.Scala;
import java.util.List;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.execution.command.RunnableCommand;
import org.jspecify.annotations.Nullable;
import scala.Enumeration;
import scala.collection.IndexedSeq;
import scala.collection.immutable.Seq;

/** The plan of one of our statements. Spark resolves its values, and runs it like any command. */
@SuppressWarnings("MissingOverride") // See JavaNode.
public final class StatementCommand extends LogicalPlan implements RunnableCommand, JavaNode {
  private final Clauses.Parsed parsed;
  private final Seq<Expression> values;

  public StatementCommand(Clauses.Parsed parsed, Seq<Expression> values) {
    this.parsed = parsed;
    this.values = values;
  }

  @Override
  public Seq<Row> run(SparkSession session) {
    Clauses clauses = new Clauses(session, parsed, Scala.asJava(values));
    return Scala.seq(parsed.statement().body().apply(clauses));
  }

  @Override
  public Seq<Attribute> output() {
    return Scala.seq(parsed.output());
  }

  @Override
  public Seq<LogicalPlan> children() {
    return Scala.seq(List.of());
  }

  @Override
  public Seq<Enumeration.Value> nodePatterns() {
    return Scala.seq(List.of(TreePattern.COMMAND()));
  }

  /** How Scala 2.13 would give a command its patterns. Nothing calls it. */
  public void org$apache$spark$sql$catalyst$plans$logical$Command$_setter_$nodePatterns_$eq(
      Seq<Enumeration.Value> patterns) {}

  /** The same in Scala 2.12. */
  public void org$apache$spark$sql$catalyst$plans$logical$Command$_setter_$nodePatterns_$eq(
      scala.collection.Seq<Enumeration.Value> patterns) {}

  public LogicalPlan withNewChildrenInternal(
      scala.collection.immutable.IndexedSeq<LogicalPlan> none) {
    return this;
  }

  public LogicalPlan withNewChildrenInternal(IndexedSeq<LogicalPlan> none) {
    return this;
  }

  @Override
  public List<@Nullable Object> fields() {
    return List.of(parsed, values);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return hasFieldsOf(other);
  }

  @Override
  public int hashCode() {
    return fields().hashCode();
  }
}
