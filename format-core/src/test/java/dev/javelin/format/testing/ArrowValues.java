package dev.javelin.format.testing;

import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.Float2Vector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.BaseListVector;
import org.apache.arrow.vector.complex.LargeListVector;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.util.Text;

/** Turns Arrow vectors and loosely typed literals into the plain values of {@link Rows}. */
final class ArrowValues {
  private ArrowValues() {}

  static List<List<Object>> rows(VectorSchemaRoot root, DictionaryProvider dictionaries) {
    List<List<Object>> columns =
        root.getFieldVectors().stream().map(v -> values(v, dictionaries)).toList();
    return IntStream.range(0, root.getRowCount()).mapToObj(i -> across(columns, i)).toList();
  }

  static List<Object> normalize(List<Field> fields, List<?> literals) {
    if (literals.size() != fields.size()) {
      throw new IllegalArgumentException(literals + " does not fit " + fields);
    }
    return IntStream.range(0, fields.size())
        .mapToObj(i -> normalize(fields.get(i), literals.get(i)))
        .toList();
  }

  /** The bytes in one value of a fixed-width type other than boolean. */
  static int width(ArrowType type) {
    return switch (type.getTypeID()) {
      case Int -> ((ArrowType.Int) type).getBitWidth() / 8;
      case FloatingPoint -> 2 << ((ArrowType.FloatingPoint) type).getPrecision().ordinal();
      case Decimal -> ((ArrowType.Decimal) type).getBitWidth() / 8;
      case FixedSizeBinary -> ((ArrowType.FixedSizeBinary) type).getByteWidth();
      case Date -> 4 << ((ArrowType.Date) type).getUnit().ordinal();
      case Time -> ((ArrowType.Time) type).getBitWidth() / 8;
      case Timestamp, Duration -> 8;
      default -> throw new IllegalArgumentException(type + " has no fixed width");
    };
  }

  private static Object normalize(Field field, Object literal) {
    ArrowType type = field.getType();
    if (literal instanceof Map<?, ?> map) {
      return normalize(
          field, map.entrySet().stream().map(e -> Rows.row(e.getKey(), e.getValue())).toList());
    } else if (literal instanceof List<?> items) {
      return type instanceof ArrowType.Struct
          ? normalize(field.getChildren(), items)
          : items.stream().map(item -> normalize(field.getChildren().get(0), item)).toList();
    } else if (literal instanceof byte[] bytes) {
      return new Bytes(bytes);
    } else if (literal != null && type instanceof ArrowType.Decimal decimal) {
      return new BigDecimal(literal.toString()).setScale(decimal.getScale());
    } else if (!(literal instanceof Number number)) {
      return literal;
    } else if (!(type instanceof ArrowType.FloatingPoint floating)) {
      return number.longValue();
    } else if (floating.getPrecision() == FloatingPointPrecision.DOUBLE) {
      return number.doubleValue();
    } else {
      return number.floatValue();
    }
  }

  private static List<Object> values(FieldVector vector, DictionaryProvider dictionaries) {
    DictionaryEncoding encoding = vector.getField().getDictionary();
    List<Object> dictionary =
        encoding == null
            ? null
            : values(dictionaries.lookup(encoding.getId()).getVector(), dictionaries);
    List<List<Object>> children =
        vector.getChildrenFromFields().stream().map(c -> values(c, dictionaries)).toList();
    ArrowType type = vector.getField().getType();
    List<Object> values = new ArrayList<>(vector.getValueCount());
    for (int i = 0; i < vector.getValueCount(); i++) {
      if (vector.isNull(i)) {
        values.add(null);
      } else if (dictionary != null) {
        values.add(dictionary.get((int) ((BaseIntVector) vector).getValueAsLong(i)));
      } else if (vector instanceof BaseListVector list) {
        values.add(
            children.get(0).subList(list.getElementStartIndex(i), list.getElementEndIndex(i)));
      } else if (vector instanceof LargeListVector list) {
        values.add(
            children
                .get(0)
                .subList((int) list.getElementStartIndex(i), (int) list.getElementEndIndex(i)));
      } else if (type instanceof ArrowType.Struct) {
        values.add(across(children, i));
      } else {
        values.add(scalar(vector, type, i));
      }
    }
    return values;
  }

  private static List<Object> across(List<List<Object>> columns, int i) {
    List<Object> row = new ArrayList<>(columns.size());
    columns.forEach(column -> row.add(column.get(i)));
    return row;
  }

  private static Object scalar(FieldVector vector, ArrowType type, int i) {
    return switch (type.getTypeID()) {
      case Int -> ((BaseIntVector) vector).getValueAsLong(i) & unsignedMask((ArrowType.Int) type);
      case Date, Time, Timestamp, Duration -> {
        ArrowBuf data = vector.getDataBuffer();
        boolean narrow = ((BaseFixedWidthVector) vector).getTypeWidth() == 4;
        yield narrow ? data.getInt(4L * i) : data.getLong(8L * i);
      }
      case Utf8, LargeUtf8 ->
          new String(((Text) vector.getObject(i)).copyBytes(), StandardCharsets.UTF_8);
      case Binary, LargeBinary, FixedSizeBinary -> new Bytes((byte[]) vector.getObject(i));
      default -> isHalf(type) ? ((Float2Vector) vector).getValueAsFloat(i) : vector.getObject(i);
    };
  }

  /** By its type, since the Arrow of Spark 3.5 lacks the vector's class. */
  private static boolean isHalf(ArrowType type) {
    return type instanceof ArrowType.FloatingPoint number
        && number.getPrecision() == FloatingPointPrecision.HALF;
  }

  private static long unsignedMask(ArrowType.Int type) {
    return type.getIsSigned() ? -1L : -1L >>> (64 - type.getBitWidth());
  }
}
