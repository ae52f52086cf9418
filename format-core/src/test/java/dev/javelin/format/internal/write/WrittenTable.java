package dev.javelin.format.internal.write;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.javelin.format.internal.column.Batch;
import dev.javelin.format.internal.column.BinaryColumn;
import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.column.FixedColumn;
import dev.javelin.format.internal.column.ListColumn;
import dev.javelin.format.internal.column.StructColumn;
import dev.javelin.format.internal.commit.Committer;
import dev.javelin.format.internal.commit.Create;
import dev.javelin.format.internal.commit.TableShape;
import dev.javelin.format.internal.file.FileVersion;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.manifest.TableLog;
import dev.javelin.format.internal.option.Options;
import dev.javelin.format.storage.LocalStore;
import dev.javelin.format.storage.ObjectStore;
import dev.javelin.format.table.LanceTable;
import dev.javelin.format.testing.FaultyStore;
import dev.javelin.format.testing.Lance12;
import dev.javelin.format.testing.PageEncodings;
import dev.javelin.format.testing.ReferenceTable;
import dev.javelin.format.testing.TableFixture;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.ValueVector;
import org.apache.arrow.vector.VariableWidthFieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.ipc.ArrowFileReader;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.lance.Dataset;
import org.lance.ipc.LanceScanner;

/** A table made by one {@link FragmentWriter}, to count its files, bytes and pages. */
record WrittenTable(Path folder, Batch source, List<Fragment> fragments) {

  /** Writes the rows as one batch. Options are keys and values in turn. */
  static WrittenTable write(Path parent, FileVersion version, Batch rows, String... options) {
    return writeInBatches(parent, version, rows, rows.rowCount(), options);
  }

  static WrittenTable writeInBatches(
      Path parent, FileVersion version, Batch rows, int batchRows, String... options) {
    Path folder = parent.resolve(UUID.randomUUID().toString());
    ObjectStore store = LocalStore.of(folder);
    FragmentWriter writer = new FragmentWriter(store, rows.schema(), version, settings(options));
    for (int from = 0; from < rows.rowCount(); from += batchRows) {
      writer.write(rows, from, Math.min(batchRows, rows.rowCount() - from));
    }
    List<Fragment> fragments = writer.finish();
    new Committer(new TableLog(store), null)
        .commit(new Create(new TableShape(rows.schema(), version, false), fragments));
    return new WrittenTable(folder, rows, fragments);
  }

  static WriteSettings settings(String... options) {
    return WriteSettings.from(Options.of(TableFixture.options((Object[]) options)));
  }

  List<Path> files() {
    return fragments.stream().map(f -> folder.resolve("data/" + f.files().get(0).path())).toList();
  }

  List<Long> fileSizes() {
    return files().stream().map(file -> file.toFile().length()).toList();
  }

  long bytes() {
    return fileSizes().stream().mapToLong(Long::longValue).sum();
  }

  int pages() {
    return PageEncodings.pages(folder).size();
  }

  Set<String> encodings() {
    return PageEncodings.of(folder);
  }

  /** Compares Lance 7's scan with the source, value by value and without holding it all. */
  WrittenTable readByReference() {
    int rows = ReferenceTable.at(folder).query(this::compare);
    assertThat(rows).isEqualTo(source.rowCount());
    return this;
  }

  /** The same for Lance 12, where it is installed. */
  WrittenTable readByLance12() throws IOException {
    assumeTrue(Lance12.isPresent());
    Path dump = folder.resolveSibling(folder.getFileName() + ".arrow");
    Lance12.run("dump", folder, "--arrow", dump.toString());
    try (BufferAllocator allocator = new RootAllocator();
        ArrowReader reader = new ArrowFileReader(Files.newByteChannel(dump), allocator)) {
      assertThat(compare(reader)).isEqualTo(source.rowCount());
    }
    return this;
  }

  /** Compares our own scan with the source, and returns the bytes of data files that it read. */
  long scannedBytes() throws IOException {
    FaultyStore store = new FaultyStore(folder);
    try (BufferAllocator allocator = new RootAllocator();
        ArrowReader reader = LanceTable.open(store).latest().scan().toArrow(allocator)) {
      assertThat(compare(reader)).isEqualTo(source.rowCount());
    }
    return store.bytes(FaultyStore.Call.READ, "data/");
  }

  private int compare(Dataset dataset) throws Exception {
    try (LanceScanner scanner = dataset.newScan();
        ArrowReader reader = scanner.scanBatches()) {
      return compare(reader);
    }
  }

  private int compare(ArrowReader reader) throws IOException {
    int row = 0;
    while (reader.loadNextBatch()) {
      VectorSchemaRoot root = reader.getVectorSchemaRoot();
      for (int column = 0; column < source.columns().size(); column++) {
        compare(source.column(column), row, root.getVector(column), root.getRowCount(), reader);
      }
      row += root.getRowCount();
    }
    return row;
  }

  private static void compare(
      Column expected, int firstRow, ValueVector actual, int count, ArrowReader reader) {
    Set<Long> equalEntries = new HashSet<>();
    for (int i = 0; i < count; i++) {
      boolean same;
      if (actual.getField().getDictionary() != null && !actual.isNull(i)) {
        ValueVector entries = reader.lookup(actual.getField().getDictionary().getId()).getVector();
        int key = (int) ((BaseIntVector) actual).getValueAsLong(i);
        long pair = (long) ((BinaryColumn) expected).start(firstRow + i) << 32 | key;
        same =
            !expected.isNull(firstRow + i)
                && (!equalEntries.add(pair) || same(expected, firstRow + i, entries, key));
      } else {
        same = same(expected, firstRow + i, actual, i);
      }
      if (!same) {
        throw new AssertionError(actual.getName() + " differs in row " + (firstRow + i));
      }
    }
  }

  private static boolean same(Column expected, int row, ValueVector actual, int index) {
    if (expected.isNull(row) || actual.isNull(index)) {
      return expected.isNull(row) == actual.isNull(index);
    } else if (actual instanceof BitVector bits) {
      return bits.get(index) == ((FixedColumn) expected).getByte(row);
    } else if (actual instanceof BaseIntVector ints) {
      return ints.getValueAsLong(index) == ((FixedColumn) expected).getSigned(row);
    } else if (actual instanceof VariableWidthFieldVector bytes) {
      return Arrays.equals(bytes.get(index), ((BinaryColumn) expected).get(row));
    } else if (actual instanceof ListVector lists) {
      ListColumn list = (ListColumn) expected;
      int start = lists.getElementStartIndex(index);
      return lists.getElementEndIndex(index) - start == list.length(row)
          && IntStream.range(0, list.length(row))
              .allMatch(
                  i -> same(list.items(), list.start(row) + i, lists.getDataVector(), start + i));
    }
    StructColumn struct = (StructColumn) expected;
    for (int i = 0; i < struct.children().size(); i++) {
      if (!same(struct.child(i), row, ((StructVector) actual).getChildByOrdinal(i), index)) {
        return false;
      }
    }
    return true;
  }
}
