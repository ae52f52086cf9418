package dev.javelin.format.table;

import static dev.javelin.format.testing.Rows.assertSameRows;
import static dev.javelin.format.testing.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.javelin.format.error.CorruptDataException;
import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.error.UnsupportedFeatureException;
import dev.javelin.format.internal.column.BinaryColumn;
import dev.javelin.format.internal.column.Columns;
import dev.javelin.format.internal.encoding.JsonColumns;
import dev.javelin.format.internal.proto.TableProto;
import dev.javelin.format.internal.schema.Kind;
import dev.javelin.format.internal.schema.LogicalType;
import dev.javelin.format.internal.schema.SchemaLimits;
import dev.javelin.format.storage.LocalStore;
import dev.javelin.format.testing.ChildJvm;
import dev.javelin.format.testing.MemoryStore;
import dev.javelin.format.testing.ReferenceTable;
import dev.javelin.format.testing.Rows;
import dev.javelin.format.testing.Schemas;
import dev.javelin.format.testing.Soak;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Input that is damaged or beyond the limits gets one of our own errors, quickly. */
@Soak.Sampled
class BadBytesTest {
  @TempDir Path folder;

  @Test
  void damagedTablesWithoutChecksumsUnderASmallHeap() throws Exception {
    List<String> arguments = new ArrayList<>();
    arguments.add(System.getProperty("javelin.seed", "1"));
    arguments.add("" + Soak.size("javelin.mutations", 20, 200));
    for (String version : List.of("2.0", "2.1")) {
      Path table = folder.resolve(version);
      ReferenceTable.at(table)
          .create(version, SampleTables.rows())
          .createIndex("id", "btree")
          .createIndex("n", "bitmap")
          .delete("id % 7 = 3");
      assertThat(SampleTables.files(LocalStore.of(table), "_deletions", ".arrow")).hasSize(1);
      arguments.add(table.toString());
    }

    String output =
        ChildJvm.run(
            ChildJvm.command("256m", TableFuzzer.class, arguments.toArray(String[]::new)),
            folder.resolve("log"));

    System.out.print(output);
    assertThat(output).containsPattern("mutations, [1-9]\\d* refused, 0 faults");
  }

  @Test
  void storedJsonThatNestsWithoutEndIsRefused() {
    int depth = 100_000;
    ByteBuffer arrays = ByteBuffer.allocate(8 * depth + 4);
    while (arrays.remaining() > 4) {
      arrays.putInt(0x80000001).putInt(0x50000000 | (arrays.remaining() - 4));
    }
    BinaryColumn stored = binaryColumn();
    stored.appendValue(arrays.putInt(0x80000000).array());

    assertThatThrownBy(() -> JsonColumns.toText(stored, binaryColumn()))
        .isInstanceOf(CorruptDataException.class)
        .hasMessageContaining("nesting");
    assertThatThrownBy(() -> create(Rows.of("j json", row("[".repeat(depth) + "]".repeat(depth)))))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining("nesting");
  }

  @ParameterizedTest
  @ValueSource(strings = {"2.0", "2.2"})
  @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void theDeepestColumnIsWrittenAndRead(String version) {
    Object value = 7;
    for (int level = 1; level < SchemaLimits.MAX_DEPTH; level++) {
      value = row(value);
    }
    Rows rows = Rows.of(nested(SchemaLimits.MAX_DEPTH), row(value));
    Write write = LanceTable.open(new MemoryStore()).create();
    Snapshot table = rows.withArrow(write.option("file_format_version", version)::from);
    assertSameRows(Rows.read(table.scan()::toArrow), rows);
  }

  @Test
  void schemasBeyondTheLimitsAreRefusedBeforeAnythingIsWritten() {
    Field column = Schemas.parse("c int8").getFields().get(0);
    Map<String, Schema> beyond =
        Map.of(
            "100 levels",
            Schemas.parse(nested(SchemaLimits.MAX_DEPTH + 1)),
            "100001 fields",
            new Schema(
                IntStream.rangeClosed(0, SchemaLimits.MAX_FIELDS)
                    .mapToObj(i -> Field.nullable("c" + i, column.getType()))
                    .toList()),
            "names and metadata",
            new Schema(List.of(column), Map.of("k", "v".repeat(SchemaLimits.MAX_TEXT_CHARS))));
    MemoryStore store = new MemoryStore();

    beyond.forEach(
        (message, schema) ->
            assertThatThrownBy(() -> LanceTable.open(store).create().empty(schema))
                .isInstanceOf(UnsupportedFeatureException.class)
                .hasMessageContaining(message));
    assertThat(store.list("")).isEmpty();
  }

  @Test
  void aSchemaChangeCannotGoBeyondTheLimits() {
    LanceTable table = LanceTable.open(new MemoryStore());
    table.create().empty(Schemas.parse("s struct<a int32>"));
    Field deep = Schemas.parse(nested(SchemaLimits.MAX_DEPTH)).getFields().get(0);

    assertThatThrownBy(() -> table.alter().addColumn("s", deep).commit())
        .hasMessageContaining("100 levels");
    assertThat(table.versions()).containsExactly(1L);
  }

  @Test
  void aManifestWithTooManyFieldsIsRefused() {
    TableProto.Manifest.Builder manifest = TableProto.Manifest.newBuilder().setVersion(1);
    manifest.addFieldsBuilder().setName("c");
    while (manifest.getFieldsCount() <= SchemaLimits.MAX_FIELDS) {
      manifest.addFields(manifest.getFields(0));
    }
    byte[] message = manifest.build().toByteArray();
    ByteBuffer file = ByteBuffer.allocate(message.length + 20).order(ByteOrder.LITTLE_ENDIAN);
    file.putInt(message.length).put(message).putLong(0).putInt(1 << 16).putInt(0x434E414C);
    MemoryStore store = new MemoryStore();
    store.put("_versions/1.manifest", file.array());

    assertThatThrownBy(LanceTable.open(store)::latest)
        .isInstanceOf(UnsupportedFeatureException.class)
        .hasMessageContaining("100001 fields");
  }

  private static String nested(int levels) {
    return "s struct<".repeat(levels - 1) + "n int32" + ">".repeat(levels - 1);
  }

  private static Snapshot create(Rows rows) {
    return rows.withArrow(LanceTable.open(new MemoryStore()).create()::from);
  }

  private static BinaryColumn binaryColumn() {
    return (BinaryColumn)
        Columns.create(
            dev.javelin.format.internal.schema.Field.of("j", LogicalType.of(Kind.LARGE_BINARY)));
  }
}
