package dev.javelin.format.internal.change;

import dev.javelin.format.internal.column.Batch;
import dev.javelin.format.internal.commit.FragmentChange;
import dev.javelin.format.internal.manifest.Overlay;
import dev.javelin.format.internal.write.FragmentWriter;
import org.roaringbitmap.RoaringBitmap;

/** Writes just the new values, as one dense overlay. */
final class OverlayWriter implements FragmentUpdater {
  private final FragmentWriter writer;

  OverlayWriter(UpdateContext context) {
    writer = context.columnWriter();
  }

  @Override
  public void add(int[] rows, Batch values, int from, int count) {
    writer.write(values, from, count);
  }

  @Override
  public FragmentChange finish(FragmentChange change, RoaringBitmap rows) {
    return change.overlay(finish(rows));
  }

  Overlay finish(RoaringBitmap rows) {
    return Overlay.dense(writer.finish().get(0).files().get(0), rows);
  }

  @Override
  public void abort() {
    writer.abort();
  }

  @Override
  public UpdateMode mode() {
    return UpdateMode.OVERLAY;
  }
}
