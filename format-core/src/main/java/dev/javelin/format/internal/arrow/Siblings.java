package dev.javelin.format.internal.arrow;

import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.column.Columns;
import dev.javelin.format.internal.schema.Field;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The importers of a batch's columns or a struct's fields. A field that has none gets nulls. */
final class Siblings {
  private final @Nullable VectorImporter[] importers;
  private final long absentRowBytes;

  /** Takes one importer, or null, for each of the fields. */
  Siblings(List<Field> fields, @Nullable VectorImporter[] importers) {
    this.importers = importers;
    long bytes = 0;
    for (int i = 0; i < importers.length; i++) {
      if (importers[i] == null) {
        Column absent = Columns.create(fields.get(i));
        absent.appendNulls(1);
        bytes += absent.byteSize(0, 1);
      }
    }
    absentRowBytes = bytes;
  }

  long byteSize(int from, int count) {
    long total = absentRowBytes * count;
    for (VectorImporter importer : importers) {
      total += importer == null ? 0 : importer.byteSize(from, count);
    }
    return total;
  }

  void append(int from, int count, List<Column> into) {
    for (int i = 0; i < importers.length; i++) {
      VectorImporter importer = importers[i];
      if (importer == null) {
        into.get(i).appendNulls(count);
      } else {
        importer.append(from, count, into.get(i));
      }
    }
  }
}
