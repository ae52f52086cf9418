package dev.javelin.format.internal.arrow;

import static dev.javelin.format.testing.Rows.assertSameRows;
import static dev.javelin.format.testing.Rows.row;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.error.UnsupportedFeatureException;
import dev.javelin.format.internal.column.Batch;
import dev.javelin.format.internal.column.BatchSource;
import dev.javelin.format.internal.column.BinaryColumn;
import dev.javelin.format.internal.column.ListColumn;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.testing.RandomRows;
import dev.javelin.format.testing.RandomSchemas;
import dev.javelin.format.testing.Rows;
import dev.javelin.format.testing.Schemas;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.TinyIntVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ViewVarCharVector;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.IntervalUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ArrowConversionTest {
  private final BufferAllocator allocator = new RootAllocator();

  @AfterEach
  void nothingLeaks() {
    allocator.close();
  }

  @Test
  void everyTypeSurvivesSlicesThatStartInsideAByte() throws IOException {
    Rows rows = RandomRows.unrestricted(1, "2.2", RandomSchemas.ofEveryType("2.2"), 300);

    assertSameRows(roundTrip(rows, 200, 67), rows);
  }

  @Test
  void randomSchemasAndRowsSurvive() throws IOException {
    for (int seed = 1; seed <= 60; seed++) {
      Rows rows = RandomRows.unrestricted(seed, "2.2", RandomSchemas.of(seed, "2.2"), 150);

      assertSameRows(roundTrip(rows, 100, seed), rows);
    }
  }

  @Test
  void schemasAreKeptExactly() {
    org.apache.arrow.vector.types.pojo.Schema schema =
        Schemas.parse(
            "id uint64 not null {lance-schema:unenforced-primary-key=true}, d decimal256(70,-3),"
                + " tags large_list<dict(uint8)<large_string>>, blob large_binary {blob=true},"
                + " p struct<a int8, b fixed_binary(3)> {packed=true}, m map<string, json>");

    assertThat(Schemas.describe(ArrowSchemas.toArrow(ArrowSchemas.fromArrow(schema, null))))
        .isEqualTo(Schemas.describe(schema));
  }

  @Test
  void typesThatLiveInMetadataAreStoredAsTheReferenceSpellsThem() {
    ArrowType zoned =
        new ArrowType.Timestamp(org.apache.arrow.vector.types.TimeUnit.SECOND, "+05:30");
    Map<String, String> bfloat16 =
        Map.of("ARROW:extension:name", "lance.bfloat16", "ARROW:extension:metadata", "");
    var schema =
        new org.apache.arrow.vector.types.pojo.Schema(
            List.of(
                Field.nullable("at", zoned),
                pairOf("times", FieldType.nullable(zoned)),
                pairOf(
                    "v", new FieldType(true, new ArrowType.FixedSizeBinary(2), null, bfloat16))));

    Schema stored = ArrowSchemas.fromArrow(schema, null);

    assertThat(stored.fields())
        .extracting(field -> field.type().toString())
        .containsExactly(
            "timestamp:s:+0530",
            "fixed_size_list:timestamp:s:+0530:2",
            "fixed_size_list:lance.bfloat16:2");
    assertThat(ArrowSchemas.toArrow(stored)).isEqualTo(schema);
  }

  @Test
  void aTypeThatLanceLacksIsRefusedByName() {
    Field interval = Field.nullable("wait", new ArrowType.Interval(IntervalUnit.DAY_TIME));
    Field struct = new Field("s", FieldType.nullable(ArrowType.Struct.INSTANCE), List.of(interval));
    var schema = new org.apache.arrow.vector.types.pojo.Schema(List.of(struct));

    assertThatThrownBy(() -> ArrowSchemas.fromArrow(schema, null))
        .isInstanceOf(UnsupportedFeatureException.class)
        .hasMessageContainingAll("'s.wait'", "Interval");
  }

  @Test
  void anOversizedBatchIsCopiedInSmallSlices() {
    Rows rows = Rows.generate("b binary", 400, i -> row(new byte[i < 200 ? 30 : 30_000]));
    try (VectorSchemaRoot root = rows.toRoot(allocator)) {
      List<Batch> slices = slices(root, null, new Dictionaries(false), Integer.MAX_VALUE);

      assertThat(slices).hasSizeBetween(6, 12);
      assertThat(slices).allMatch(slice -> slice.column(0).retainedBytes() <= 1 << 20);
      assertSameRows(export(slices), rows);
    }
  }

  @Test
  void itemsBeneathANullListAreLeftOut() {
    Rows rows = Rows.of("l list<int32>", row(row(1, 2)), row(row(7, 7, 7)), row(row(3)));
    try (VectorSchemaRoot root = rows.toRoot(allocator)) {
      root.getVector(0).getValidityBuffer().setByte(0, 0b101);

      List<Batch> slices = slices(root, null, new Dictionaries(false), 10);

      assertThat(((ListColumn) slices.get(0).column(0)).items().size()).isEqualTo(3);
      assertSameRows(
          export(slices),
          Rows.of("l list<int32>", row(row(1, 2)), row((Object) null), row(row(3))));
    }
  }

  @Test
  void stringViewsBecomeStrings() {
    try (ViewVarCharVector views = new ViewVarCharVector("s", allocator)) {
      views.setSafe(0, "short".getBytes(UTF_8));
      views.setSafe(2, "too long to fit in its view".getBytes(UTF_8));
      views.setValueCount(3);

      Rows rows = export(slices(VectorSchemaRoot.of(views), null, new Dictionaries(false), 2));

      assertThat(rows.column("s")).containsExactly("short", null, "too long to fit in its view");
    }
  }

  @Test
  void aDictionaryIsSharedUntilItChangesEvenInPlace() throws IOException {
    Rows rows = Rows.of("d dict(int8)<string>", row("aa"), row("bb"), row("cc"), row("aa"));
    try (ArrowReader reader = rows.toArrow(allocator)) {
      reader.loadNextBatch();
      VectorSchemaRoot root = reader.getVectorSchemaRoot();
      Dictionaries dictionaries = new Dictionaries(true);
      List<Batch> slices = slices(root, reader, dictionaries, 1);
      root.setRowCount(1);
      slices.addAll(slices(root, reader, dictionaries, 1));
      assertThat(slices)
          .extracting(ArrowConversionTest::dictionaryOf)
          .containsOnly(dictionaryOf(slices.get(0)));

      FieldVector values = reader.getDictionaryVectors().values().iterator().next().getVector();
      int key = ((TinyIntVector) root.getVector(0)).get(0);
      values.getDataBuffer().setByte(((VarCharVector) values).getStartOffset(key), 'x');
      slices.addAll(slices(root, reader, dictionaries, 1));

      assertThat(export(slices).column("d")).containsExactly("aa", "bb", "cc", "aa", "aa", "xa");
    }
  }

  @Test
  void aKeyOutsideItsDictionaryIsRefusedUnlessItLiesBeneathANull() throws IOException {
    Rows rows = Rows.of("s struct<d dict(int8)<string>>", row(row("a")), row(row("b")));
    try (ArrowReader reader = rows.toArrow(allocator)) {
      reader.loadNextBatch();
      VectorSchemaRoot root = reader.getVectorSchemaRoot();
      ((TinyIntVector) root.getVector(0).getChildrenFromFields().get(0)).set(1, 99);

      assertThatThrownBy(() -> slices(root, reader, new Dictionaries(true), 2))
          .isInstanceOf(InvalidInputException.class)
          .hasMessageContainingAll("'s.d'", "99");
      root.getVector(0).getValidityBuffer().setByte(0, 1);
      assertThat(export(slices(root, reader, new Dictionaries(true), 2)).column("s"))
          .containsExactly(row("a"), null);
    }
  }

  @Test
  void aBatchWithMoreDistinctValuesThanKeysIsCut() {
    Rows rows = Rows.generate("d list<string>", 1000, i -> row(row("v" + i, "same")));
    Schema narrow = ArrowSchemas.fromArrow(Schemas.parse("d list<dict(int8)<string>>"), null);
    try (VectorSchemaRoot root = rows.toRoot(allocator)) {
      Batch plain = slices(root, null, new Dictionaries(false), 1000).get(0);

      Rows exported = export(List.of(new Batch(narrow, plain.columns(), plain.rowCount())));

      assertThat(exported.values()).isEqualTo(rows.values());
    }
  }

  private static Field pairOf(String name, FieldType item) {
    return new Field(
        name,
        FieldType.nullable(new ArrowType.FixedSizeList(2)),
        List.of(new Field("item", item, null)));
  }

  private static BinaryColumn dictionaryOf(Batch batch) {
    return ((BinaryColumn) batch.column(0)).dictionary();
  }

  private Rows roundTrip(Rows rows, int batchRows, int sliceRows) throws IOException {
    List<Batch> slices = new ArrayList<>();
    Dictionaries dictionaries = new Dictionaries(true);
    try (ArrowReader reader = rows.toArrow(allocator, batchRows)) {
      while (reader.loadNextBatch()) {
        slices.addAll(slices(reader.getVectorSchemaRoot(), reader, dictionaries, sliceRows));
      }
    }
    return export(slices);
  }

  private static List<Batch> slices(
      VectorSchemaRoot root, DictionaryProvider provider, Dictionaries dictionaries, int maxRows) {
    Schema schema = ArrowSchemas.fromArrow(root.getSchema(), provider);
    BatchImporter importer = new BatchImporter(root, schema, provider, dictionaries);
    List<Batch> slices = new ArrayList<>();
    for (int row = 0; row < root.getRowCount(); ) {
      Batch slice = new Batch(schema);
      row += importer.appendSlice(row, maxRows, slice);
      slices.add(slice);
    }
    return slices;
  }

  private Rows export(List<Batch> batches) {
    BatchSource source =
        new BatchSource() {
          private int index = -1;

          @Override
          public Schema schema() {
            return batches.get(0).schema();
          }

          @Override
          public boolean next() {
            return ++index < batches.size();
          }

          @Override
          public Batch batch() {
            return batches.get(index);
          }

          @Override
          public void close() {}
        };
    return Rows.read(new BatchArrowReader(source, allocator));
  }
}
