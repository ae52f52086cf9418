package dev.javelin.format.internal.maintenance.optimize;

import dev.javelin.format.internal.blob.BlobReferences;
import dev.javelin.format.internal.column.Batch;
import dev.javelin.format.internal.column.FixedColumn;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.manifest.RowIdSequence;
import dev.javelin.format.internal.manifest.VersionSequence;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.internal.write.FragmentWriter;
import dev.javelin.format.storage.ObjectStore;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Writes batches of {@link RewriteTarget#movedColumns} as fragments that keep their rows' lineage.
 */
final class MovedRowWriter implements AutoCloseable {
  private final Schema columns;
  private final FragmentWriter writer;
  private final List<FixedColumn> lineage = new ArrayList<>();
  private boolean finished;

  MovedRowWriter(ObjectStore store, RewriteTarget target) {
    columns = BlobReferences.mark(target.table());
    writer = target.newWriter(store, target.table(), false);
    for (int i = columns.fields().size(); i < target.movedColumns().fields().size(); i++) {
      lineage.add(new FixedColumn(Long.BYTES));
    }
  }

  /** Takes a batch whose first columns are the moved ones. */
  void write(Batch batch) {
    int width = columns.fields().size();
    writer.write(new Batch(columns, batch.columns().subList(0, width), batch.rowCount()));
    for (int i = 0; i < lineage.size(); i++) {
      lineage.get(i).append(batch.column(width + i), 0, batch.rowCount());
    }
  }

  Rewritten finish() {
    List<Fragment> fragments = new ArrayList<>();
    int first = 0;
    for (Fragment fragment : writer.finish()) {
      fragments.add(lineage.isEmpty() ? fragment : withLineage(fragment, first));
      first += fragment.physicalRows();
    }
    finished = true;
    return new Rewritten(fragments, writer.bytesWritten());
  }

  @Override
  public void close() {
    if (!finished) {
      writer.abort();
    }
  }

  private Fragment withLineage(Fragment fragment, int first) {
    long[] ids = new long[fragment.physicalRows()];
    Arrays.setAll(ids, row -> lineage.get(0).getLong(first + row));
    return fragment
        .withRowIds(RowIdSequence.of(ids, ids.length))
        .withCreatedAt(versions(lineage.get(1), first, ids.length))
        .withUpdatedAt(versions(lineage.get(2), first, ids.length));
  }

  private static VersionSequence versions(FixedColumn column, int first, int count) {
    VersionSequence.Builder versions = new VersionSequence.Builder();
    for (int row = first; row < first + count; row++) {
      versions.add(column.getLong(row), 1);
    }
    return versions.build();
  }
}
