package dev.javelin.format.internal.file.write;

import dev.javelin.format.internal.file.write.EncodingHints.Layout;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Kind;
import dev.javelin.format.internal.schema.LogicalType;
import java.util.ArrayList;
import java.util.List;

/**
 * The layers above a leaf that all of its pages call nullable, whether they hold a null or not.
 *
 * <p>Where one batch spans a page with nulls in a layer and a page that calls the layer all valid,
 * Lance 7 miscounts the slots of the second in two cases: a struct above a list, and the items of a
 * list in a fixed-width full-zip page.
 */
final class DeclaredLayers {
  private DeclaredLayers() {}

  /** One flag for each field from {@code top} down to the leaf. */
  static boolean[] nullable(Field top, Leaf leaf) {
    List<Field> path = new ArrayList<>(List.of(top));
    int innermostList = -1;
    for (int step : leaf.steps()) {
      Field parent = path.get(path.size() - 1);
      innermostList = parent.kind().isList() ? path.size() - 1 : innermostList;
      path.add(parent.child(step));
    }
    boolean zipped = innermostList >= 0 && isFixedWidthFullZip(leaf);
    boolean[] declared = new boolean[path.size()];
    boolean mayBeNull = false;
    for (int depth = 0; depth < declared.length; depth++) {
      Field field = path.get(depth);
      mayBeNull = !field.kind().isList() && (mayBeNull || field.nullable());
      declared[depth] = mayBeNull && (depth < innermostList || zipped);
    }
    return declared;
  }

  private static boolean isFixedWidthFullZip(Leaf leaf) {
    LogicalType type = leaf.field().type();
    long bytes = 1;
    long bitmaps = 0;
    for (; type.kind() == Kind.FIXED_LIST; type = type.element()) {
      bytes *= type.size();
      bitmaps += (bytes + 7) / 8;
    }
    return type.kind().isFixedWidth()
        && (bytes * type.byteWidth() + bitmaps >= PageTask.WIDE_VALUE
            || leaf.hints().asksFor(Layout.FULLZIP));
  }
}
