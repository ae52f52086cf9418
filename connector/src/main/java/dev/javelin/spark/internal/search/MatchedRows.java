package dev.javelin.spark.internal.search;

import dev.javelin.format.internal.index.RowSet;
import dev.javelin.format.internal.task.Serial;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.catalyst.InternalRow;

/**
 * Gathers the rows that Spark's own filter matched, at about a bit for each row of the table at
 * most. A partition of an index has rows of every fragment, so its task needs them all.
 */
final class MatchedRows {
  private MatchedRows() {}

  /** Runs a job. */
  @SuppressWarnings("serial") // The lambda calls a private method, which holds nothing to guard.
  static RowSet collect(JavaRDD<InternalRow> addresses) {
    RowSet matched = new RowSet();
    for (byte[] part : addresses.mapPartitions(MatchedRows::toBitmaps).collect()) {
      matched.addAll(Serial.fromBytes(part));
    }
    return matched;
  }

  private static Iterator<byte[]> toBitmaps(Iterator<InternalRow> addresses) {
    RowSet matched = new RowSet();
    addresses.forEachRemaining(row -> matched.add(row.getLong(0)));
    matched.runOptimize();
    return List.of(Serial.toBytes(matched)).iterator();
  }
}
