package dev.javelin.format.internal.search;

import dev.javelin.format.internal.column.FixedColumn;
import dev.javelin.format.internal.index.RowSet;
import dev.javelin.format.internal.manifest.RowAddress;
import dev.javelin.format.internal.scan.ScanReader;
import dev.javelin.format.internal.scan.ScanTask;
import dev.javelin.format.internal.task.Task;
import dev.javelin.format.internal.task.TaskIo;
import java.util.Arrays;

/** Finds the rows of a scan of addresses. */
record MatchedRows(ScanTask addresses) implements Task<RowSet> {
  @Override
  public RowSet run(TaskIo io) {
    RowSet matched = new RowSet();
    try (ScanReader reader = new ScanReader(io, addresses)) {
      while (reader.next()) {
        FixedColumn batch = (FixedColumn) reader.batch().column(0);
        int[] rows = new int[batch.size()];
        Arrays.setAll(rows, i -> RowAddress.row(batch.getLong(i)));
        if (rows.length > 0) {
          matched.group(RowAddress.fragmentId(batch.getLong(0))).add(rows);
        }
      }
    }
    matched.runOptimize();
    return matched;
  }
}
