package dev.javelin.format.testing;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * Arrow schemas as text, such as {@code id int64 not null, tags list<string {compression=zstd}>}.
 *
 * <p>The types are {@link #SCALARS}, {@code decimal(p,s)}, {@code decimal256(p,s)}, {@code
 * fixed_binary(n)}, {@code timestamp_us(UTC)}, {@code json}, {@code list<t>}, {@code
 * large_list<t>}, {@code fixed_list(n)<t>}, {@code map<k, v>}, {@code struct<a t, b t>} and {@code
 * dict(int8)<t>}. Field metadata follows in braces; a key without a colon gets {@code
 * lance-encoding:} in front. A dictionary field has the type of its values, as in an IPC schema.
 */
public final class Schemas {
  public static final String EXTENSION_NAME = "ARROW:extension:name";
  private static final String ENCODING_PREFIX = "lance-encoding:";
  private static final List<String> UNITS = List.of("s", "ms", "us", "ns");

  /** The types without parameters, by name. */
  public static final Map<String, ArrowType> SCALARS = scalars();

  private final String text;
  private int position;
  private long dictionaries;

  private Schemas(String text) {
    this.text = text;
  }

  public static Schema parse(String text) {
    Schemas parser = new Schemas(text + ";");
    List<Field> fields = parser.namedFields();
    parser.expect(";");
    return new Schema(fields);
  }

  /** The text that {@link #parse} turns back into these fields. */
  public static String describe(Schema schema) {
    return describe(schema.getFields(), true);
  }

  /** Names and value types only: no nullability, metadata or dictionary keys. */
  public static String describeTypes(Schema schema) {
    return describe(schema.getFields(), false);
  }

  public static boolean isJson(Field field) {
    return "arrow.json".equals(field.getMetadata().get(EXTENSION_NAME));
  }

  private static String describe(List<Field> fields, boolean full) {
    return fields.stream().map(f -> f.getName() + " " + describe(f, full)).collect(joining(", "));
  }

  private static String describe(Field field, boolean full) {
    String type = describeType(field, full);
    if (!full) {
      return type;
    }
    if (field.getDictionary() != null) {
      type = "dict(%s)<%s>".formatted(scalarName(field.getDictionary().getIndexType()), type);
    }
    String metadata =
        new TreeMap<>(field.getMetadata())
            .entrySet().stream()
                .map(e -> e.getKey().replace(ENCODING_PREFIX, "") + "=" + e.getValue())
                .collect(joining(","));
    return type
        + (field.isNullable() ? "" : " not null")
        + (metadata.isEmpty() ? "" : " {" + metadata + "}");
  }

  private static String describeType(Field field, boolean full) {
    ArrowType type = field.getType();
    if (type instanceof ArrowType.Struct) {
      return "struct<" + describe(field.getChildren(), full) + ">";
    }
    List<Field> children =
        type instanceof ArrowType.Map
            ? field.getChildren().get(0).getChildren()
            : field.getChildren();
    String items = children.stream().map(c -> describe(c, full)).collect(joining(", ", "<", ">"));
    if (type instanceof ArrowType.Decimal d) {
      String name = d.getBitWidth() == 256 ? "decimal256" : "decimal";
      return "%s(%d,%d)".formatted(name, d.getPrecision(), d.getScale());
    } else if (type instanceof ArrowType.Timestamp t && t.getTimezone() != null) {
      return "timestamp_%s(%s)".formatted(UNITS.get(t.getUnit().ordinal()), t.getTimezone());
    }
    return switch (type.getTypeID()) {
      case List -> "list" + items;
      case LargeList -> "large_list" + items;
      case Map -> "map" + items;
      case FixedSizeList ->
          "fixed_list(" + ((ArrowType.FixedSizeList) type).getListSize() + ")" + items;
      case FixedSizeBinary ->
          "fixed_binary(" + ((ArrowType.FixedSizeBinary) type).getByteWidth() + ")";
      default -> scalarName(type);
    };
  }

  private static String scalarName(ArrowType type) {
    return SCALARS.keySet().stream()
        .filter(name -> SCALARS.get(name).equals(type))
        .findFirst()
        .orElse(type.toString());
  }

  private List<Field> namedFields() {
    List<Field> fields = new ArrayList<>();
    do {
      fields.add(field(word()));
    } while (accept(","));
    return fields;
  }

  private Field field(String name) {
    String kind = word();
    String[] arguments = accept("(") ? upTo(')') : new String[0];
    List<Field> children = List.of();
    if (accept("<")) {
      children = children(kind);
      expect(">");
    }
    boolean nullable = !accept("not null");
    Map<String, String> metadata = new LinkedHashMap<>();
    if (accept("{")) {
      for (String entry : upTo('}')) {
        String[] pair = entry.split("=", 2);
        metadata.put(pair[0].contains(":") ? pair[0] : ENCODING_PREFIX + pair[0], pair[1]);
      }
    }
    if (kind.equals("dict")) {
      var key = (ArrowType.Int) SCALARS.get(arguments[0]);
      var encoding = new DictionaryEncoding(dictionaries++, false, key);
      ArrowType values = children.get(0).getType();
      return new Field(name, new FieldType(nullable, values, encoding, metadata), List.of());
    } else if (kind.equals("json")) {
      metadata.put(EXTENSION_NAME, "arrow.json");
    }
    return new Field(
        name, new FieldType(nullable, type(kind, arguments), null, metadata), children);
  }

  private List<Field> children(String kind) {
    if (kind.equals("struct")) {
      return namedFields();
    } else if (!kind.equals("map")) {
      return List.of(field("item"));
    }
    Field key = field("key");
    expect(",");
    FieldType keyType = new FieldType(false, key.getType(), null, key.getMetadata());
    List<Field> pair = List.of(new Field("key", keyType, key.getChildren()), field("value"));
    return List.of(new Field("entries", FieldType.notNullable(new ArrowType.Struct()), pair));
  }

  private static ArrowType type(String kind, String[] arguments) {
    if (SCALARS.get(kind) instanceof ArrowType.Timestamp timestamp && arguments.length == 1) {
      return new ArrowType.Timestamp(timestamp.getUnit(), arguments[0]);
    } else if (SCALARS.containsKey(kind)) {
      return SCALARS.get(kind);
    }
    return switch (kind) {
      case "decimal", "decimal256" ->
          new ArrowType.Decimal(
              Integer.parseInt(arguments[0]),
              Integer.parseInt(arguments[1]),
              kind.equals("decimal") ? 128 : 256);
      case "fixed_binary" -> new ArrowType.FixedSizeBinary(Integer.parseInt(arguments[0]));
      case "fixed_list" -> new ArrowType.FixedSizeList(Integer.parseInt(arguments[0]));
      case "json" -> new ArrowType.Utf8();
      case "list" -> new ArrowType.List();
      case "large_list" -> new ArrowType.LargeList();
      case "map" -> new ArrowType.Map(false);
      case "struct" -> new ArrowType.Struct();
      default -> throw new IllegalArgumentException("No type is named " + kind);
    };
  }

  private String word() {
    accept("");
    int start = position;
    while (Character.isJavaIdentifierPart(text.charAt(position))) {
      position++;
    }
    return text.substring(start, position);
  }

  private String[] upTo(char closing) {
    int start = position;
    position = text.indexOf(closing, start) + 1;
    return text.substring(start, position - 1).strip().split("\\s*,\\s*");
  }

  private boolean accept(String token) {
    while (Character.isWhitespace(text.charAt(position))) {
      position++;
    }
    boolean found = text.startsWith(token, position);
    position += found ? token.length() : 0;
    return found;
  }

  private void expect(String token) {
    if (!accept(token)) {
      throw new IllegalArgumentException("Expected " + token + " at: " + text.substring(position));
    }
  }

  private static Map<String, ArrowType> scalars() {
    Map<String, ArrowType> types = new LinkedHashMap<>();
    types.put("null", new ArrowType.Null());
    types.put("bool", new ArrowType.Bool());
    for (int bits = 8; bits <= 64; bits *= 2) {
      types.put("int" + bits, new ArrowType.Int(bits, true));
      types.put("uint" + bits, new ArrowType.Int(bits, false));
    }
    types.put("half", new ArrowType.FloatingPoint(FloatingPointPrecision.HALF));
    types.put("float", new ArrowType.FloatingPoint(FloatingPointPrecision.SINGLE));
    types.put("double", new ArrowType.FloatingPoint(FloatingPointPrecision.DOUBLE));
    types.put("string", new ArrowType.Utf8());
    types.put("large_string", new ArrowType.LargeUtf8());
    types.put("binary", new ArrowType.Binary());
    types.put("large_binary", new ArrowType.LargeBinary());
    types.put("date32", new ArrowType.Date(DateUnit.DAY));
    types.put("date64", new ArrowType.Date(DateUnit.MILLISECOND));
    for (TimeUnit unit : TimeUnit.values()) {
      String suffix = UNITS.get(unit.ordinal());
      types.put("time_" + suffix, new ArrowType.Time(unit, unit.ordinal() < 2 ? 32 : 64));
      types.put("timestamp_" + suffix, new ArrowType.Timestamp(unit, null));
      types.put("duration_" + suffix, new ArrowType.Duration(unit));
    }
    return Collections.unmodifiableMap(types);
  }
}
