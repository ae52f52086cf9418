package dev.javelin.spark.internal.extension;

import dev.javelin.spark.internal.shim.JavaNode;
import dev.javelin.spark.internal.shim.Scala;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/** A random value that passes for a deterministic one until {@link RandomActions} has placed it. */
public final class Veiled extends Expression implements JavaNode {
  private static final String MISPLACED = "A rule unveils each value before its plan is optimized";

  private final Expression value;

  public Veiled(Expression value) {
    this.value = value;
  }

  @Override
  public boolean deterministic() {
    return true;
  }

  @Override
  public scala.collection.immutable.Seq<Expression> children() {
    return Scala.seq(List.of(value));
  }

  @Override
  public boolean nullable() {
    return value.nullable();
  }

  @Override
  public DataType dataType() {
    return value.dataType();
  }

  @SuppressWarnings("MissingOverride") // For Scala 2.13.
  public Expression withNewChildrenInternal(
      scala.collection.immutable.IndexedSeq<Expression> parts) {
    return new Veiled(parts.head());
  }

  @SuppressWarnings("MissingOverride") // For Scala 2.12.
  public Expression withNewChildrenInternal(scala.collection.IndexedSeq<Expression> parts) {
    return new Veiled(parts.head());
  }

  @Override
  public Object eval(InternalRow row) {
    throw new IllegalStateException(MISPLACED);
  }

  @Override
  public ExprCode doGenCode(CodegenContext context, ExprCode result) {
    throw new IllegalStateException(MISPLACED);
  }

  @Override
  public List<@Nullable Object> fields() {
    return List.of(value);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return hasFieldsOf(other);
  }

  @Override
  public int hashCode() {
    return value.hashCode();
  }
}
