package dev.javelin.format.internal.write;

import dev.javelin.format.internal.column.Batch;
import dev.javelin.format.internal.column.ListColumn;
import dev.javelin.format.internal.manifest.FileLocator;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.manifest.TableLog;
import dev.javelin.format.internal.scan.StoredRows;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Kind;
import dev.javelin.format.internal.schema.Schema;
import java.lang.System.Logger.Level;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Warns of embeddings that are stored as plain lists, which Lance neither searches nor indexes.
 * Only the values tell them from other arrays of floats, so it reads a few rows back, after the
 * commit that first stores the column.
 */
public final class PlainEmbeddings {
  private static final System.Logger LOG = System.getLogger(PlainEmbeddings.class.getName());

  /** Shorter arrays of one length are more often points, boxes or a day's readings. */
  private static final int MIN_LENGTH = 32;

  /** Wider rows are recordings or tensors, and a sample of them could fill the driver's heap. */
  private static final long MAX_ROW_BYTES = 128 << 10;

  private static final int SAMPLED_FRAGMENTS = 4;
  private static final int SAMPLED_ROWS = 16;

  private PlainEmbeddings() {}

  /**
   * A failure to read is not thrown, since a write that seems to have failed is run again.
   *
   * @param read the version that the write was planned on, or null if there was no table
   */
  public static void warn(TableLog log, @Nullable Manifest read, Manifest committed) {
    for (Field column : committed.schema().fields()) {
      if (isPlainFloats(column) && (read == null || !stores(read, column.name()))) {
        try {
          warnIfAlike(log, column, sampleLengths(log, committed, column));
        } catch (RuntimeException e) {
          LOG.log(Level.DEBUG, () -> "Could not sample " + column.name(), e);
        }
      }
    }
  }

  private static void warnIfAlike(TableLog log, Field column, IntSummaryStatistics lengths) {
    int length = lengths.getMax();
    if (lengths.getCount() > 1 && lengths.getMin() == length && length >= MIN_LENGTH) {
      LOG.log(
          Level.WARNING,
          ("The column '%1$s' of %2$s looks like embeddings of %3$d values, but is stored without"
                  + " that length, so LanceDB cannot search it and it can have no vector index."
                  + " In Spark, create or overwrite the table with the option or table property"
                  + " %1$s.arrow.fixed-size-list.size=%3$d. In Java, write a fixed-size list.")
              .formatted(column.name(), log.location(), length));
    }
  }

  private static boolean isPlainFloats(Field column) {
    return (column.kind() == Kind.LIST || column.kind() == Kind.LARGE_LIST)
        && column.child(0).kind().isFloat();
  }

  /** By name, since an overwrite may give a column new ids. */
  private static boolean stores(Manifest version, String name) {
    return version.schema().fields().stream()
        .filter(column -> column.name().equals(name) && isPlainFloats(column))
        .anyMatch(column -> holders(version, column).findAny().isPresent());
  }

  private static Stream<Fragment> holders(Manifest version, Field column) {
    int items = column.child(0).id();
    return version.fragments().stream()
        .filter(fragment -> fragment.allFiles().stream().anyMatch(file -> file.holds(items)));
  }

  /** Of the first arrays that are not null; of none if they are too wide. */
  private static IntSummaryStatistics sampleLengths(TableLog log, Manifest version, Field column) {
    Schema projection = Schema.of(column);
    Batch sample = new Batch(projection);
    ListColumn arrays = (ListColumn) sample.column(0);
    IntSummaryStatistics lengths = new IntSummaryStatistics();
    FileLocator locator = log.locator(version);
    List<Fragment> fragments = holders(version, column).limit(SAMPLED_FRAGMENTS).toList();
    for (int i = 0; i < fragments.size() && lengths.getCount() < SAMPLED_ROWS; i++) {
      Fragment fragment = fragments.get(i);
      try (var stored = new StoredRows(log.io(), locator, fragment, version.schema(), projection)) {
        if (stored.storedBytes(projection) > MAX_ROW_BYTES * fragment.physicalRows()) {
          return new IntSummaryStatistics();
        }
        int[] rows = IntStream.range(0, Math.min(SAMPLED_ROWS, fragment.physicalRows())).toArray();
        stored.read(rows, 0, rows.length, sample);
      }
      IntStream.range(0, sample.rowCount())
          .filter(row -> !arrays.isNull(row))
          .map(arrays::length)
          .forEach(lengths);
    }
    return lengths;
  }
}
