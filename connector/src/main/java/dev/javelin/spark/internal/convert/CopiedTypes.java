package dev.javelin.spark.internal.convert;

import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Kind;
import dev.javelin.format.internal.schema.LogicalType;
import dev.javelin.format.internal.schema.Unit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Carries a stored type through a query in a field's metadata, so that a copy has it too. The entry
 * names the field's type and those of its list items, keys and values, depth first and with spaces
 * between them. The fields of a struct have entries of their own.
 */
public final class CopiedTypes {
  /** Where the values of a query's column come from, from the most to the least trusted. */
  public enum Origin {
    /** Lance columns of the type that the metadata names. */
    STORED,
    /** Rows that only borrow the schema, perhaps. Types that would round them do not apply. */
    UNKNOWN,
    /** A union with a column of another type. No copied type applies. */
    MIXED;

    public Metadata markOn(Metadata column) {
      return new MetadataBuilder().withMetadata(column).putString(FieldKeys.ORIGIN, name()).build();
    }
  }

  private CopiedTypes() {}

  /** Columns that a table is created with before any rows are known. */
  public static StructType borrowed(StructType columns) {
    return new StructType(
        Stream.of(columns.fields())
            .map(column -> isStored(column) ? column : without(column, CopiedTypes::rounds))
            .toArray(StructField[]::new));
  }

  /** A table's own columns, marked so that another gets their exact types. */
  public static StructType asStored(StructType columns) {
    return new StructType(
        Stream.of(columns.fields())
            .map(
                c ->
                    new StructField(
                        c.name(), c.dataType(), c.nullable(), Origin.STORED.markOn(c.metadata())))
            .toArray(StructField[]::new));
  }

  private static boolean isStored(StructField column) {
    return column.metadata().contains(FieldKeys.ORIGIN)
        && column.metadata().getString(FieldKeys.ORIGIN).equals(Origin.STORED.name());
  }

  /** The entries of a column and of the struct fields in it. */
  public static List<String> within(Metadata metadata, DataType type) {
    List<String> found = new ArrayList<>();
    entry(metadata).ifPresent(found::add);
    if (type instanceof StructType struct) {
      for (StructField field : struct.fields()) {
        within(field.metadata(), field.dataType()).forEach(e -> found.add(field.name() + " " + e));
      }
    } else if (type instanceof ArrayType array) {
      found.addAll(within(Metadata.empty(), array.elementType()));
    } else if (type instanceof MapType map) {
      found.addAll(within(Metadata.empty(), map.keyType()));
      found.addAll(within(Metadata.empty(), map.valueType()));
    }
    return found;
  }

  /** The type of the decimals in a column that Spark sees as text, if it has any. */
  public static Optional<LogicalType> wideDecimal(Metadata metadata, DataType type) {
    List<String> entries = within(metadata, type);
    if (entries.isEmpty()) { // Every analysis asks, of each column of any source.
      return Optional.empty();
    }
    return entries.stream()
        .flatMap(CopiedTypes::parse)
        .map(CopiedTypes::innermost)
        .filter(SparkTypes::isDecimalAsText)
        .findFirst();
  }

  /** The entry for a field, unless its Spark type and its hints say it all. */
  static Optional<String> describe(Field field) {
    List<Field> levels = levels(field).toList();
    boolean implied =
        (isImplied(field) || hasHint(field))
            && levels.stream().skip(1).allMatch(CopiedTypes::isImplied);
    return implied
        ? Optional.empty()
        : Optional.of(
            levels.stream().map(level -> level.type().toString()).collect(Collectors.joining(" ")));
  }

  /** The field with the type of its entry, unless a cast or a hint has since chosen another. */
  static Field restore(Field field) {
    String entry = field.metadata().get(FieldKeys.STORED_TYPE);
    if (entry == null) {
      return field;
    }
    Field restored = restore(field, parse(entry).iterator());
    boolean fits =
        DataType.equalsIgnoreNullability(SparkTypes.typeOf(restored), SparkTypes.typeOf(field))
            && FieldMetadata.hints(restored).equals(FieldMetadata.hints(field));
    return fits ? restored : field;
  }

  /** The column without the entries that its {@link Origin} speaks against. */
  static StructField trusted(StructField column) {
    Metadata metadata = column.metadata();
    if (!metadata.contains(FieldKeys.ORIGIN) || isStored(column)) {
      return column;
    }
    boolean mixed = metadata.getString(FieldKeys.ORIGIN).equals(Origin.MIXED.name());
    return without(column, entry -> mixed || rounds(entry));
  }

  private static Field restore(Field field, Iterator<LogicalType> types) {
    if (!types.hasNext()) {
      return field;
    }
    LogicalType type = types.next();
    if (field.isBlob() || type.kind() == Kind.STRUCT || type.kind() == Kind.UNKNOWN) {
      return field;
    }
    if (type.kind() == Kind.MAP) {
      if (field.kind() != Kind.MAP) {
        return field;
      }
      Field entry = field.child(0);
      List<Field> pair = List.of(restore(entry.child(0), types), restore(entry.child(1), types));
      return field.withChildren(List.of(entry.withChildren(pair)));
    }
    if (type.kind().isList()
        || (type.kind() == Kind.FIXED_LIST && type.element().kind() == Kind.STRUCT)) {
      return field.kind() == Kind.LIST || field.kind() == Kind.LARGE_LIST
          ? field.withType(type).withChildren(List.of(restore(field.child(0), types)))
          : field;
    }
    Field leaf = field.withType(type).withChildren(List.of());
    return type.kind() == Kind.JSON
        ? leaf.withMetadata(Field.EXTENSION_NAME, FieldKeys.STORED_JSON_EXTENSION)
        : leaf;
  }

  private static Stream<Field> levels(Field field) {
    List<Field> parts =
        switch (field.kind()) {
          case STRUCT -> List.of();
          case MAP -> field.child(0).children();
          default -> field.children();
        };
    return Stream.concat(Stream.of(field), parts.stream().flatMap(CopiedTypes::levels));
  }

  /** Whether a Spark column of this field's type is stored so, its children aside. */
  private static boolean isImplied(Field field) {
    LogicalType type = field.type();
    if (field.isBlob() || type.dictionaryKey() != null) {
      return field.isBlob();
    }
    return switch (type.kind()) {
      case NULL, UNKNOWN, BOOL, INT8, INT16, INT32, INT64, FLOAT32, FLOAT64 -> true;
      case STRING, BINARY, DATE32, LIST, MAP, STRUCT -> true;
      case DECIMAL128 -> type.scale() >= 0 && type.scale() <= type.precision();
      case TIMESTAMP ->
          type.unit() == Unit.MICROSECOND && (type.zone() == null || "UTC".equals(type.zone()));
      case DURATION -> type.unit() == Unit.MICROSECOND;
      case TIME64 -> TypeMarkers.markedType(field).isPresent();
      default -> false;
    };
  }

  /** Halves have a hint too, but the entry tells a copied hint from one that the user gave. */
  private static boolean hasHint(Field field) {
    boolean plainItems = field.kind() != Kind.FIXED_LIST || isImplied(SparkTypes.itemOf(field));
    return plainItems
        && field.type().dictionaryKey() == null
        && !FieldMetadata.hints(field).map().isEmpty();
  }

  private static StructField without(StructField field, Predicate<String> unwanted) {
    MetadataBuilder metadata = new MetadataBuilder().withMetadata(field.metadata());
    if (entry(field.metadata()).filter(unwanted).isPresent()) {
      metadata
          .remove(FieldKeys.STORED_TYPE)
          .remove(FieldKeys.FLOAT16)
          .remove(FieldKeys.ELEMENT + FieldKeys.FLOAT16);
    }
    return new StructField(
        field.name(), without(field.dataType(), unwanted), field.nullable(), metadata.build());
  }

  private static DataType without(DataType type, Predicate<String> unwanted) {
    if (type instanceof StructType struct) {
      return new StructType(
          Arrays.stream(struct.fields())
              .map(field -> without(field, unwanted))
              .toArray(StructField[]::new));
    }
    if (type instanceof ArrayType array) {
      return new ArrayType(without(array.elementType(), unwanted), array.containsNull());
    }
    return type instanceof MapType map
        ? new MapType(
            without(map.keyType(), unwanted),
            without(map.valueType(), unwanted),
            map.valueContainsNull())
        : type;
  }

  private static boolean rounds(String entry) {
    return parse(entry)
        .map(type -> innermost(type).kind())
        .anyMatch(kind -> kind == Kind.FLOAT16 || kind == Kind.BFLOAT16);
  }

  private static LogicalType innermost(LogicalType type) {
    return type.kind() == Kind.FIXED_LIST ? innermost(type.element()) : type;
  }

  private static Optional<String> entry(Metadata metadata) {
    return metadata.contains(FieldKeys.STORED_TYPE)
        ? Optional.of(String.valueOf(metadata.map().apply(FieldKeys.STORED_TYPE)))
        : Optional.empty();
  }

  private static Stream<LogicalType> parse(String entry) {
    return Arrays.stream(entry.split(" ", -1)).map(LogicalType::parse);
  }
}
