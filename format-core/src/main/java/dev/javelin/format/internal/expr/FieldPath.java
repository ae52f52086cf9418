package dev.javelin.format.internal.expr;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.internal.column.Batch;
import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.column.StructColumn;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Kind;
import dev.javelin.format.internal.schema.Schema;
import java.util.Arrays;
import java.util.List;

/** The way through a batch's structs to a field that has one value a row. */
public final class FieldPath {
  private final int[] steps;

  public FieldPath(int[] steps) {
    this.steps = steps.clone();
  }

  public static FieldPath of(Schema schema, int fieldId) {
    List<Field> path = schema.pathTo(fieldId);
    if (path.isEmpty()) {
      throw new InvalidInputException("This version has no field with the id " + fieldId + ".");
    }
    int[] steps = new int[path.size()];
    List<Field> siblings = schema.fields();
    for (int depth = 0; depth < steps.length; depth++) {
      Field field = path.get(depth);
      if (depth < steps.length - 1 && field.kind() != Kind.STRUCT) {
        throw new InvalidInputException(
            "'%s' lies inside a list or map, so a filter cannot test it. Filter the result instead."
                .formatted(schema.nameOf(fieldId)));
      }
      steps[depth] = siblings.indexOf(field);
      siblings = field.children();
    }
    return new FieldPath(steps);
  }

  /** The position of the top-level field that the way starts at. */
  public int topLevel() {
    return steps[0];
  }

  public Column column(Batch batch) {
    return column(batch.column(topLevel()));
  }

  public Column column(Column topLevel) {
    Column column = topLevel;
    for (int depth = 1; depth < steps.length; depth++) {
      column = ((StructColumn) column).child(steps[depth]);
    }
    return column;
  }

  /**
   * Flags, from {@code out[0]} on, the rows where the field or a struct around it is null.
   *
   * @return false if there can be none, and then {@code out} is untouched
   */
  public boolean findNulls(Batch batch, int from, int count, boolean[] out) {
    return findNulls(batch.column(topLevel()), from, count, out);
  }

  public boolean findNulls(Column topLevel, int from, int count, boolean[] out) {
    boolean any = false;
    Column column = topLevel;
    for (int depth = 1; ; depth++) {
      if (column.mayHaveNulls()) {
        if (!any) {
          Arrays.fill(out, 0, count, false);
        }
        any = true;
        for (int i = 0; i < count; i++) {
          out[i] |= column.isNull(from + i);
        }
      }
      if (depth == steps.length) {
        return any;
      }
      column = ((StructColumn) column).child(steps[depth]);
    }
  }
}
