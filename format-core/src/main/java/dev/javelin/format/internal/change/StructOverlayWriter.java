package dev.javelin.format.internal.change;

import dev.javelin.format.internal.column.Batch;
import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.column.StructColumn;
import dev.javelin.format.internal.commit.AbandonedFiles;
import dev.javelin.format.internal.commit.FragmentChange;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.manifest.Overlay;
import dev.javelin.format.internal.scan.StoredRows;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Kind;
import dev.javelin.format.internal.schema.Schema;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Overlays struct columns where reference Lance reads that right, and otherwise rewrites the
 * fragment's assigned columns. The reference takes only a struct's leaves from an overlay, so it
 * would miss that a struct became null or stopped being so.
 */
final class StructOverlayWriter implements FragmentUpdater {
  private final UpdateContext context;
  private final Fragment fragment;
  private final OverlayWriter overlay;
  private final Batch old;
  private final StoredRows stored;
  private boolean mustRewrite;
  private @Nullable ColumnRewriter rewriter;

  private StructOverlayWriter(UpdateContext context, Fragment fragment, List<Field> structs) {
    this.context = context;
    this.fragment = fragment;
    overlay = new OverlayWriter(context);
    old = new Batch(new Schema(structs));
    stored = context.storedRows(fragment, old.schema());
  }

  /** A plain {@link OverlayWriter}, unless a struct is assigned. */
  static FragmentUpdater ifNeeded(UpdateContext context, Fragment fragment) {
    List<Field> structs =
        context.assigned().fields().stream().filter(StructOverlayWriter::isStruct).toList();
    return structs.isEmpty()
        ? new OverlayWriter(context)
        : new StructOverlayWriter(context, fragment, structs);
  }

  @Override
  public void add(int[] rows, Batch values, int from, int count) {
    overlay.add(rows, values, from, count);
    for (int at = from; at < from + count && !mustRewrite; at += old.rowCount()) {
      stored.read(rows, at, from + count - at, old);
      mustRewrite = !keepsNulls(values, at);
    }
  }

  @Override
  public FragmentChange finish(FragmentChange change, RoaringBitmap rows) {
    stored.close();
    if (!mustRewrite) {
      return overlay.finish(change, rows);
    }
    Overlay scratch = overlay.finish(rows).committedAt(context.read().version() + 1);
    rewriter = new ColumnRewriter(context, fragment.withOverlay(scratch));
    FragmentChange rewritten = rewriter.finish(change, rows);
    AbandonedFiles.remove(context.store(), scratch.file());
    return rewritten;
  }

  @Override
  public void abort() {
    stored.close();
    overlay.abort();
    if (rewriter != null) {
      rewriter.abort();
    }
  }

  @Override
  public UpdateMode mode() {
    return mustRewrite ? UpdateMode.COLUMNS : UpdateMode.OVERLAY;
  }

  /** Whether the same structs are null in {@link #old} as in the values from {@code from} on. */
  private boolean keepsNulls(Batch values, int from) {
    int next = 0;
    for (int i = 0; i < context.assigned().fields().size(); i++) {
      Field column = context.assigned().field(i);
      if (isStruct(column)) {
        Column before = old.column(next++);
        for (int row = 0; row < old.rowCount(); row++) {
          if (!sameNulls(column, before, row, values.column(i), from + row)) {
            return false;
          }
        }
      }
    }
    return true;
  }

  private static boolean sameNulls(Field struct, Column a, int rowA, Column b, int rowB) {
    if (a.isNull(rowA) || b.isNull(rowB)) {
      return a.isNull(rowA) && b.isNull(rowB);
    }
    for (int i = 0; i < struct.children().size(); i++) {
      if (isStruct(struct.child(i))
          && !sameNulls(
              struct.child(i),
              ((StructColumn) a).child(i),
              rowA,
              ((StructColumn) b).child(i),
              rowB)) {
        return false;
      }
    }
    return true;
  }

  private static boolean isStruct(Field field) {
    return field.kind() == Kind.STRUCT;
  }
}
