package dev.javelin.format.internal.expr;

import dev.javelin.format.internal.column.Batch;
import dev.javelin.format.internal.expr.Predicate.Constant;
import dev.javelin.format.internal.expr.Predicate.InSet;
import dev.javelin.format.internal.expr.Predicate.Junction;
import dev.javelin.format.internal.expr.Predicate.Leaf;
import dev.javelin.format.internal.schema.Schema;
import java.util.Arrays;
import java.util.List;

/** A predicate bound to the batches of one schema, for one thread. */
public final class RowMatcher {
  private interface Step {
    void run(Batch batch, boolean[] out);
  }

  private final Step step;
  private boolean[] matches = {};
  private boolean[] nulls = {};

  public RowMatcher(Predicate predicate, Schema schema) {
    step = bind(predicate, schema);
  }

  /** One flag a row, valid until the next call. */
  public boolean[] match(Batch batch) {
    if (matches.length < batch.rowCount()) {
      matches = new boolean[batch.rowCount()];
      nulls = new boolean[batch.rowCount()];
    }
    step.run(batch, matches);
    return matches;
  }

  private Step bind(Predicate predicate, Schema schema) {
    if (predicate instanceof Constant constant) {
      return (batch, out) -> Arrays.fill(out, constant.value() == Truth.TRUE);
    }
    if (predicate instanceof Junction junction) {
      return bindJunction(junction, schema);
    }
    Leaf leaf = (Leaf) predicate;
    FieldPath path = FieldPath.of(schema, leaf.fieldId());
    ValueTest test = ValueTest.of(leaf);
    boolean onNull = leaf instanceof InSet set && set.matchesNull();
    return (batch, out) -> {
      int count = batch.rowCount();
      test.run(path.column(batch), count, out);
      if (path.findNulls(batch, 0, count, nulls)) {
        for (int row = 0; row < count; row++) {
          out[row] = nulls[row] ? onNull : out[row];
        }
      }
    };
  }

  private static Step bindJunction(Junction junction, Schema schema) {
    List<RowMatcher> parts =
        junction.parts().stream().map(part -> new RowMatcher(part, schema)).toList();
    boolean all = junction.all();
    return (batch, out) -> {
      Arrays.fill(out, all);
      for (RowMatcher part : parts) {
        boolean[] found = part.match(batch);
        for (int row = 0; row < batch.rowCount(); row++) {
          out[row] = found[row] == all ? out[row] : found[row];
        }
      }
    };
  }
}
