package dev.javelin.format.internal.file.write;

import static dev.javelin.format.testing.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.roaringbitmap.RoaringBitmap.bitmapOf;

import dev.javelin.format.internal.column.BinaryColumn;
import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.column.Columns;
import dev.javelin.format.internal.column.FixedColumn;
import dev.javelin.format.internal.commit.ChangeRows;
import dev.javelin.format.internal.commit.Committer;
import dev.javelin.format.internal.commit.FragmentChange;
import dev.javelin.format.internal.manifest.DataFile;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.manifest.Overlay;
import dev.javelin.format.internal.manifest.TableLog;
import dev.javelin.format.internal.proto.ContainerProto.ColumnMetadata;
import dev.javelin.format.internal.proto.ContainerProto.FileDescriptor;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.internal.schema.SchemaCodec;
import dev.javelin.format.storage.LocalStore;
import dev.javelin.format.table.Filter;
import dev.javelin.format.table.LanceTable;
import dev.javelin.format.table.Snapshot;
import dev.javelin.format.testing.Lance12;
import dev.javelin.format.testing.ReferenceTable;
import dev.javelin.format.testing.Rows;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An overlay whose columns differ in length. Javelin's updates write none, so it is built here. */
class SparseOverlayTest {
  private static final String SCHEMA = "id int64, n int64, name string";

  /** Row 4 is deleted, and row 3 has a dense overlay above the sparse one. */
  private static final Rows EXPECTED =
      Rows.of(
          SCHEMA,
          row(0, 0, "v0"),
          row(1, 100, "v1"),
          row(2, 2, "new"),
          row(3, 300, "v3"),
          row(5, null, "v5"));

  @TempDir Path parent;

  @ParameterizedTest
  @ValueSource(strings = {"2.0", "2.1", "2.2"})
  void readsRightOnEveryPathAndFolds(String format) {
    LanceTable table = build(format);
    Snapshot latest = table.latest();

    Rows.assertSameRows(Rows.read(latest.scan()::toArrow), EXPECTED);
    Rows.assertSameRows(Rows.read(latest.take(4, 2, 1)::toArrow), EXPECTED.take(4, 2, 1));
    for (boolean indexes : List.of(true, false)) {
      assertThat(ids(latest, Filter.atLeast("n", 100), indexes)).containsExactly(1L, 3L);
      assertThat(ids(latest, Filter.isNull("n"), indexes)).containsExactly(5L);
      assertThat(ids(latest, Filter.in("name", List.of("new", "v2")), indexes)).containsExactly(2L);
      assertThat(ids(latest, Filter.equal("n", 1), indexes)).isEmpty();
    }

    table
        .optimize()
        .option("max_overlays_per_fragment", "0")
        .option("materialize_deletions_threshold", "0.9")
        .run();
    Rows.assertSameRows(ReferenceTable.at(folder()).scan(), EXPECTED);
  }

  @Test
  void lance12ReadsTheSameRowsThroughOurIndexesToo() {
    assumeTrue(Lance12.isPresent());
    build("2.2");

    Rows.assertSameRows(Lance12.scan(folder()), EXPECTED);
    assertThat(Lance12.usesIndex(folder(), "n >= 100")).isTrue();
    assertThat(Lance12.usesIndex(folder(), "name = 'new'")).isTrue();
    assertThat(Lance12.scan(folder(), "--where", "n >= 100 OR n = 5").column("id"))
        .containsExactlyInAnyOrder(1L, 3L);
    assertThat(Lance12.scan(folder(), "--where", "name IN ('new', 'v0')").column("id"))
        .containsExactlyInAnyOrder(0L, 2L);
  }

  private Path folder() {
    return parent.resolve("table.lance");
  }

  private LanceTable build(String format) {
    LanceTable table = LanceTable.open(folder().toString());
    Rows.generate(SCHEMA, 6, i -> row(i, i, "v" + i))
        .withArrow(table.create().option("file_format_version", format)::from);
    table.indexes().create("n", "btree");
    table.indexes().create("name", "bitmap");

    TableLog log = new TableLog(LocalStore.of(folder()));
    Manifest read = log.latest();
    Schema fields = new Schema(read.schema().fields().subList(1, 3));
    FixedColumn numbers = (FixedColumn) Columns.create(fields.field(0));
    List.of(100L, 103L, 104L).forEach(numbers::appendLong);
    numbers.appendNulls(1);
    BinaryColumn names = (BinaryColumn) Columns.create(fields.field(1));
    names.appendValue("new".getBytes(StandardCharsets.UTF_8));
    Overlay sparse =
        Overlay.sparse(
            write(log, read, fields, List.of(numbers, names)),
            List.of(bitmapOf(1, 3, 4, 5), bitmapOf(2)));
    new Committer(log, read)
        .commit(
            new ChangeRows(
                List.of(FragmentChange.of(read.fragment(0)).overlay(sparse)), List.of()));

    Rows.of("_rowaddr uint64, n int64", row(3, 300))
        .withArrow(table.latest().update().option("javelin.update_mode", "overlay")::from);
    table.latest().delete(Filter.equal("id", 4));
    return table;
  }

  private static DataFile write(TableLog log, Manifest read, Schema fields, List<Column> values) {
    try (Scratch scratch = new Scratch();
        FileOutput output = new FileOutput(log.store().create("data/sparse.lance"))) {
      List<ColumnMetadata> columns = new ArrayList<>();
      for (int i = 0; i < values.size(); i++) {
        Field field = fields.field(i);
        FieldEncoder encoder = FieldEncoders.create(field, read.fileVersion(), FileLimits.ONE_FILE);
        PendingField pending =
            new PendingField(field, encoder, new PageQueue(output, scratch, 1 << 20), 1 << 20, 1);
        pending.append(values.get(i), 0, values.get(i).size());
        pending.flush();
        columns.addAll(pending.finish());
      }
      FileDescriptor descriptor =
          FileDescriptor.newBuilder()
              .setSchema(SchemaCodec.toProto(fields))
              .setLength(values.get(0).size())
              .build();
      output.finish(
          columns,
          new ArrayList<>(List.of(output.writeBuffer(descriptor.toByteArray()))),
          read.fileVersion());
      int[] ids = fields.fields().stream().mapToInt(Field::id).toArray();
      return DataFile.of(
          "sparse.lance", ids, new int[] {0, 1}, read.fileVersion(), output.position());
    }
  }

  private static List<Object> ids(Snapshot snapshot, Filter filter, boolean indexes) {
    return Rows.read(snapshot.scan().filter(filter).useIndexes(indexes)::toArrow).column("id");
  }
}
