package dev.javelin.format.internal.scan;

import dev.javelin.format.internal.file.FileReader;
import dev.javelin.format.internal.manifest.DataFile;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Schema;
import java.util.Arrays;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** What columns take in a fragment's base files, from page metadata and listings. */
final class StoredSize {
  private StoredSize() {}

  static long of(FragmentFiles files, Schema wanted, Schema table) {
    Set<Integer> wantedIds = wanted.flatten().map(Field::id).collect(Collectors.toSet());
    long bytes = 0;
    for (DataFile file : files.fragment().files()) {
      if (!file.holdsAny(wantedIds::contains)) {
        continue;
      }
      FileReader reader = files.reader(file);
      int[] ids = file.fieldIds();
      int[] columns = file.columnIndices();
      bytes +=
          pageBytes(
              reader,
              IntStream.range(0, ids.length)
                  .filter(i -> wantedIds.contains(ids[i]))
                  .map(i -> columns[i]));
      long wantedBlobs = blobCount(wanted, file);
      if (wantedBlobs > 0) {
        // Bytes outside pages do not say whose they are, so blob columns share them equally.
        long outside =
            reader.size() - pageBytes(reader, Arrays.stream(columns)) + files.sidecarBytes(file);
        bytes += outside * wantedBlobs / Math.max(wantedBlobs, blobCount(table, file));
      }
    }
    return bytes;
  }

  private static long blobCount(Schema schema, DataFile file) {
    return schema.flatten().filter(field -> field.isBlob() && file.holds(field.id())).count();
  }

  private static long pageBytes(FileReader reader, IntStream columns) {
    return columns.filter(column -> column >= 0).mapToLong(reader::storedBytes).sum();
  }
}
