package dev.javelin.spark;

import static dev.javelin.spark.testing.TestSpark.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Kind;
import dev.javelin.format.internal.schema.LogicalType;
import dev.javelin.format.testing.ReferenceTable;
import dev.javelin.spark.internal.convert.SparkTypes;
import dev.javelin.spark.testing.PathTest;
import dev.javelin.spark.testing.TestSpark;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.PythonUserDefinedType;
import org.apache.spark.sql.types.SQLUserDefinedType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.UserDefinedType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What Spark writes comes back with the same types, metadata and values. */
class SparkTypesRoundTripTest extends PathTest {
  private static final List<String> VALUES =
      List.of(
          "true",
          "-128Y",
          "-32768S",
          "2147483647",
          "-9223372036854775808L",
          "float('-0.0')",
          "double('NaN')",
          "-1234567890123456.78BD",
          "-1234567890123456789012345678.0123456789BD",
          "'text'",
          "X'00FF'",
          TestSpark.isSpark4() ? "'Fig' COLLATE UNICODE_CI" : "'Fig'",
          "DATE'0001-01-01'",
          "TIMESTAMP'9999-12-31 23:59:59.999999'",
          "TIMESTAMP_NTZ'1901-01-01 00:00:00.000001'",
          "INTERVAL '-3' YEAR",
          "INTERVAL '3-4' YEAR TO MONTH",
          "INTERVAL '5:06' HOUR TO MINUTE",
          "INTERVAL '1 02:03:04.000005' DAY TO SECOND",
          TestSpark.isSpark4() ? "parse_json('{\"a\": [1, 2.5]}')" : "''",
          "NULL");

  @ParameterizedTest
  @ValueSource(strings = {"%s", "array(%s, NULL)", "named_struct('v', %s)", "map('k', %s)"})
  void everyTypeAtTheTopAndNested(String shape) {
    Dataset<Row> input =
        range(
            0,
            2,
            1,
            IntStream.range(0, VALUES.size())
                .mapToObj(
                    i -> "IF(id = 1, NULL, %s) AS c%d".formatted(shape.formatted(VALUES.get(i)), i))
                .toArray(String[]::new));

    save(input, "error");

    assertThat(load().schema()).isEqualTo(input.schema().asNullable());
    assertThat(asText(load())).isEqualTo(asText(input));
  }

  @Test
  void charAndVarcharKeepTheirLengths() {
    TestSpark.needsSpark4("CHAR columns in a query");
    spark.conf().set("spark.sql.preserveCharVarcharTypeInfo", "true");
    save(
        spark.sql("SELECT CAST('ab' AS CHAR(4)) AS c, array(CAST('ab' AS VARCHAR(3))) AS v"),
        "error");
    spark.conf().set("spark.sql.preserveCharVarcharTypeInfo", "false");

    save(spark.sql("SELECT 'x' AS c"), "append");

    assertThat(SparkTypes.toSpark(log().latest().schema()).catalogString())
        .isEqualTo("struct<c:char(4),v:array<varchar(3)>>");
    assertThat(rows(load().select("c"))).containsExactly("[ab  ]", "[x   ]");
    assertThatThrownBy(() -> save(spark.sql("SELECT array('long') AS v"), "append"))
        .hasMessageContaining("'v' is varchar(3)");
  }

  @Test
  void commentsAndOtherMetadataSurvive() {
    Metadata metadata =
        Metadata.fromJson(
            "{\"comment\": \"the key\", \"rank\": 3, \"ml_attr\": {\"names\": [\"a\", \"b\"]}}");

    save(range(0, 1, 1, "id").withMetadata("id", metadata), "error");

    assertThat(load().schema().apply("id").metadata()).isEqualTo(metadata);
  }

  @Test
  void aUserDefinedTypeComesBackAsItself() {
    StructType schema = new StructType().add("p", new PointType());
    Dataset<Row> points =
        spark.createDataFrame(
            List.of(RowFactory.create(new Point(1, 2)), RowFactory.create((Object) null)), schema);

    save(points, "error");
    save(points, "append");

    assertThat(load().schema()).isEqualTo(schema);
    assertThat(rows(load()))
        .containsExactly("[Point[x=1, y=2]]", "[null]", "[Point[x=1, y=2]]", "[null]");
  }

  @Test
  void aPythonUserDefinedTypeKeepsItsClass() {
    var type = new PythonUserDefinedType(DataTypes.IntegerType, "shapes.Point", "cGlja2xl");
    Row absent = RowFactory.create((Object) null);

    save(spark.createDataFrame(List.of(absent), new StructType().add("p", type)), "error");
    save(load(), "append");

    assertThat(load().schema().apply("p").dataType().json()).isEqualTo(type.json());
    assertThat(load().where("p IS NULL").count()).isEqualTo(2);
  }

  @Test
  void markersThatDoNotFitTheirFieldAreIgnored() {
    Field number = Field.of("n", LogicalType.of(Kind.INT64));

    for (Field marked :
        List.of(
            number.withMetadata("spark:type", "variant"),
            number.withMetadata("spark:type", "no such type"),
            number.withMetadata("spark:metadata", "{"),
            number.withMetadata("__udt", "java.lang.String"),
            number.withMetadata("__udt", "not.on.the.ClassPath"),
            number.withMetadata("__udt", PointType.class.getName()))) {
      assertThat(SparkTypes.toSpark(marked).dataType()).isEqualTo(DataTypes.LongType);
    }
  }

  @Test
  void embeddingsBecomeFixedSizeListsOfOneLength() {
    Dataset<Row> input =
        range(0, 3, 1, "IF(id = 1, NULL, array(float(id), nullif(0.5F, id / 4))) AS emb");

    save(input, "error", "emb.arrow.fixed-size-list.size", "2");

    assertThat(ReferenceTable.at(Path.of(path())).scan().column("emb"))
        .containsExactly(List.of(0f, 0.5f), null, Arrays.asList(2f, null));
    assertThat(log().latest().schema().field(0).type()).hasToString("fixed_size_list:float:2");
    assertThat(load().schema().apply("emb").metadata().getLong("arrow.fixed-size-list.size"))
        .isEqualTo(2);
    assertThatThrownBy(() -> save(spark.sql("SELECT array(1F, 2F, 3F) AS emb"), "append"))
        .hasMessageContaining("Column 'emb' holds vectors of 2 items, and was given one of 3");
  }

  @ParameterizedTest
  @ValueSource(strings = {"2.1", "2.2"})
  void blobsAreBinary(String version) {
    Dataset<Row> input =
        range(0, 3, 1, "IF(id = 1, NULL, binary(repeat('x', int(id) * 100000))) AS body");

    save(input, "error", "body.lance.encoding", "blob", "file_format_version", version);

    assertThat(log().latest().schema().field(0).isBlob()).isTrue();
    assertThat(rows(load().selectExpr("length(body)")))
        .containsExactly("[0]", "[null]", "[200000]");
    assertThat(load().where("body IS NULL").count()).isEqualTo(1);
  }

  @Test
  void anOverwriteThatChangesOnlyTheSparkTypeChangesIt() {
    save(spark.sql("SELECT 'a' COLLATE UTF8_LCASE AS s, INTERVAL '1' YEAR AS n"), "error");

    save(spark.sql("SELECT 'a' AS s, 1 AS n"), "overwrite");

    assertThat(load().schema().catalogString()).isEqualTo("struct<s:string,n:int>");
  }

  private static List<String> asText(Dataset<Row> table) {
    return rows(
        table.selectExpr(
            Arrays.stream(table.columns()).map("string(%s)"::formatted).toArray(String[]::new)));
  }

  /** A user's own class. */
  @SQLUserDefinedType(udt = PointType.class)
  public record Point(int x, int y) implements Serializable {}

  /** Stored as a struct, as ML vectors are. */
  public static final class PointType extends UserDefinedType<Point> {
    @Override
    public DataType sqlType() {
      return StructType.fromDDL("x INT NOT NULL, y INT");
    }

    @Override
    public Object serialize(Point point) {
      return new GenericInternalRow(new Object[] {point.x(), point.y()});
    }

    @Override
    public Point deserialize(Object stored) {
      return new Point(((InternalRow) stored).getInt(0), ((InternalRow) stored).getInt(1));
    }

    @Override
    public Class<Point> userClass() {
      return Point.class;
    }
  }
}
