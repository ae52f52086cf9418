package dev.javelin.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.javelin.format.testing.Bytes;
import dev.javelin.format.testing.Rows;
import dev.javelin.format.testing.Soak;
import dev.javelin.spark.testing.TestSpark;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.arrow.compression.CommonsCompressionFactory;
import org.apache.arrow.vector.ipc.ArrowFileReader;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.junit.jupiter.api.Test;

/** Reads the conformance corpus through Spark, where a checkout has it beside it. */
class GoldenTablesTest {
  private static final Path CORPUS =
      Path.of(System.getProperty("javelin.shared", "none"), "golden");

  @Test
  @Soak.Sampled
  void everyTableGivesItsExpectedValues() throws IOException {
    assumeTrue(Files.isDirectory(CORPUS));
    SparkSession spark = TestSpark.newSession();
    List<String> failures = new ArrayList<>();
    List<String> cases = Files.readAllLines(CORPUS.resolve("cases.tsv"));
    int step = Soak.size(5, 1);
    for (int line = 1; line < cases.size(); line += step) {
      String[] cells = cases.get(line).split("\t", -1);
      try {
        Dataset<Row> table =
            spark
                .read()
                .format("lance")
                .option("round_nanoseconds", true)
                .load(CORPUS.resolve(cells[0]).resolve("data.lance").toString());
        if (TestSpark.isSpark4() || arrowReads(cells[4])) {
          compare(table, expected(cells[4]));
        } else {
          assertThat(table.collectAsList()).hasSize(Integer.parseInt(cells[3]));
        }
      } catch (Exception | AssertionError e) {
        failures.add(
            cells[0] + ": " + e.toString().lines().limit(4).collect(Collectors.joining(" ")));
      }
    }
    assertThat(cases).hasSizeGreaterThan(100);
    assertThat(failures).isEmpty();
  }

  /** That of Spark 3.5 reads no half floats and no compressed dictionaries. */
  private static boolean arrowReads(String file) {
    return !String.valueOf(TestSpark.failureOf(() -> expected(file)))
        .matches("(?s).*(NYI: FloatingPoint|add arrow-compression).*");
  }

  private static Rows expected(String file) throws IOException {
    try (var channel = Files.newByteChannel(CORPUS.resolve(file))) {
      return Rows.read(
          allocator -> new ArrowFileReader(channel, allocator, CommonsCompressionFactory.INSTANCE));
    }
  }

  /** Takes Spark's internal rows, which hold any date or time exactly. */
  private static void compare(Dataset<Row> table, Rows expected) {
    assertThat(table.columns()).containsExactlyElementsOf(expected.names());
    InternalRow[] actual = table.queryExecution().executedPlan().executeCollect();
    assertThat(actual.length).isEqualTo(expected.size());
    List<Field> fields = expected.schema().getFields();
    StructField[] columns = table.schema().fields();
    for (int row = 0; row < actual.length; row++) {
      for (int i = 0; i < columns.length; i++) {
        Object got = plain(actual[row], i, columns[i].dataType());
        Object wanted = mapped(expected.values().get(row).get(i), fields.get(i));
        if (!Objects.equals(got, wanted)) {
          throw new AssertionError(
              "%s[%d] is %.80s, not %.80s".formatted(columns[i].name(), row, got, wanted));
        }
      }
    }
  }

  private static Object plain(SpecializedGetters from, int ordinal, DataType type) {
    Object value = from.isNullAt(ordinal) ? null : from.get(ordinal, type);
    if (value instanceof InternalRow struct) {
      StructField[] fields = ((StructType) type).fields();
      return IntStream.range(0, fields.length)
          .mapToObj(i -> plain(struct, i, fields[i].dataType()))
          .toList();
    } else if (value instanceof ArrayData array) {
      return IntStream.range(0, array.numElements())
          .mapToObj(i -> plain(array, i, ((ArrayType) type).elementType()))
          .toList();
    } else if (value instanceof MapData map) {
      MapType entry = (MapType) type;
      return IntStream.range(0, map.numElements())
          .mapToObj(
              i ->
                  Arrays.asList(
                      plain(map.keyArray(), i, entry.keyType()),
                      plain(map.valueArray(), i, entry.valueType())))
          .toList();
    } else if (value instanceof Decimal decimal) {
      return decimal.toJavaBigDecimal();
    } else if (value instanceof Byte || value instanceof Short || value instanceof Integer) {
      return ((Number) value).longValue();
    } else if (value instanceof byte[] bytes) {
      return new Bytes(bytes);
    }
    return value instanceof UTF8String ? value.toString() : value;
  }

  /** The documented mapping, applied to a stored value. */
  private static Object mapped(Object value, Field field) {
    ArrowType type = field.getType();
    if (value instanceof List<?> parts) {
      boolean struct = type instanceof ArrowType.Struct;
      return IntStream.range(0, parts.size())
          .mapToObj(i -> mapped(parts.get(i), field.getChildren().get(struct ? i : 0)))
          .toList();
    } else if (value instanceof BigDecimal number) {
      return ((ArrowType.Decimal) type).getPrecision() > 38
          ? number.toPlainString()
          : number.setScale(Math.max(0, number.scale()));
    } else if (value instanceof Long number) {
      return mappedNumber(number, type);
    }
    return value;
  }

  private static Object mappedNumber(long value, ArrowType type) {
    if (type.equals(new ArrowType.Int(64, false))) {
      return new BigDecimal(Long.toUnsignedString(value));
    } else if (type instanceof ArrowType.Date date && date.getUnit().name().equals("MILLISECOND")) {
      return Math.floorDiv(value, 86_400_000L);
    } else if (type instanceof ArrowType.Time time) {
      return rescaled(value, time.getUnit().ordinal(), 3);
    } else if (type instanceof ArrowType.Timestamp timestamp) {
      return rescaled(value, timestamp.getUnit().ordinal(), 2);
    } else if (type instanceof ArrowType.Duration duration) {
      return rescaled(value, duration.getUnit().ordinal(), 2);
    }
    return value;
  }

  /** Units are numbered from seconds, each a thousandth of the one before. */
  private static long rescaled(long value, int fromUnit, int toUnit) {
    return BigDecimal.valueOf(value)
        .scaleByPowerOfTen(3 * (toUnit - fromUnit))
        .setScale(0, RoundingMode.FLOOR)
        .longValueExact();
  }
}
