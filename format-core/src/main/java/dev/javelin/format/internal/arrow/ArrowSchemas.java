package dev.javelin.format.internal.arrow;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.error.UnsupportedFeatureException;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Kind;
import dev.javelin.format.internal.schema.LogicalType;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.internal.schema.SchemaLimits;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.arrow.vector.dictionary.Dictionary;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.jspecify.annotations.Nullable;

/**
 * Converts schemas. Arrow sees a blob in either format as a marked large binary, and JSON as marked
 * text.
 */
public final class ArrowSchemas {
  private static final String EXTENSION_METADATA = "ARROW:extension:metadata";
  private static final String ARROW_JSON = "arrow.json";
  private static final String LANCE_JSON = "lance.json";
  private static final String BFLOAT16 = "lance.bfloat16";

  /** The reference splits a stored type at colons, so {@code +05:30} is stored as {@code +0530}. */
  private static final String SPELLED_ZONE = "javelin:timezone";

  private ArrowSchemas() {}

  /** A dictionary field gets its values' type and a new id, as in the schema of an IPC stream. */
  public static org.apache.arrow.vector.types.pojo.Schema toArrow(Schema schema) {
    AtomicLong dictionaryIds = new AtomicLong();
    return new org.apache.arrow.vector.types.pojo.Schema(
        schema.fields().stream().map(field -> toArrow(field, dictionaryIds)).toList(),
        schema.metadata());
  }

  /**
   * A schema with no field ids. The values' type of a dictionary that {@code dictionaries} lacks is
   * taken to be its field's, as in the result of {@link #toArrow}.
   */
  public static Schema fromArrow(
      org.apache.arrow.vector.types.pojo.Schema schema, @Nullable DictionaryProvider dictionaries) {
    return new Schema(
        schema.getFields().stream().map(field -> fromArrow(field, "", 0, dictionaries)).toList(),
        schema.getCustomMetadata());
  }

  /** The fields below one as Arrow has them: a fixed-size list has its item, and a blob none. */
  static List<Field> childrenOf(Field field) {
    if (field.isBlob()) {
      return List.of();
    }
    boolean itemInType = field.kind() == Kind.FIXED_LIST && field.children().isEmpty();
    return itemInType ? List.of(Field.of("item", field.type().element())) : field.children();
  }

  static String nameOf(org.apache.arrow.vector.types.pojo.Field field) {
    return field.getName() == null ? "" : field.getName();
  }

  private static org.apache.arrow.vector.types.pojo.Field toArrow(
      Field field, AtomicLong dictionaryIds) {
    ArrowType type = ArrowTypes.toArrow(field.type()).orElseThrow(() -> unknown(field));
    Map<String, String> metadata = new HashMap<>(field.metadata());
    String zone = metadata.remove(SPELLED_ZONE);
    if (zone != null && type instanceof ArrowType.Timestamp stamp) {
      type = new ArrowType.Timestamp(stamp.getUnit(), zone);
    } else if (field.isBlobV2()) {
      type = ArrowType.LargeBinary.INSTANCE;
      metadata.keySet().removeAll(List.of(Field.EXTENSION_NAME, EXTENSION_METADATA));
      metadata.put(Field.BLOB, "true");
    } else if (field.kind() == Kind.JSON) {
      metadata.put(Field.EXTENSION_NAME, ARROW_JSON);
    } else if (field.kind() == Kind.BFLOAT16) {
      metadata.putAll(Map.of(Field.EXTENSION_NAME, BFLOAT16, EXTENSION_METADATA, ""));
    }
    Kind key = field.type().dictionaryKey();
    DictionaryEncoding encoding =
        key == null
            ? null
            : new DictionaryEncoding(
                dictionaryIds.getAndIncrement(), false, ArrowTypes.keyType(key));
    return new org.apache.arrow.vector.types.pojo.Field(
        field.name(),
        new FieldType(field.nullable(), type, encoding, metadata),
        childrenOf(field).stream()
            .map(item -> zone == null ? item : item.withMetadata(SPELLED_ZONE, zone))
            .map(child -> toArrow(child, dictionaryIds))
            .toList());
  }

  private static Field fromArrow(
      org.apache.arrow.vector.types.pojo.Field field,
      String parent,
      int depth,
      @Nullable DictionaryProvider dictionaries) {
    String name = nameOf(field);
    String path = parent + name;
    SchemaLimits.checkDepth(name, depth);
    List<Field> children =
        field.getChildren().stream()
            .map(child -> fromArrow(child, path + ".", depth + 1, dictionaries))
            .toList();
    ArrowType type = ArrowTypes.storage(valueType(field, dictionaries));
    Field shell =
        Field.of(name, LogicalType.of(Kind.NULL))
            .withNullable(field.isNullable())
            .withMetadata(field.getMetadata())
            .withChildren(children);
    DictionaryEncoding encoding = field.getDictionary();
    if (encoding != null && type.isComplex()) {
      throw unsupported(path, "dictionary of " + type, "Write its values without the dictionary.");
    }
    Field converted = withType(shell, type, path);
    return encoding == null ? converted : asDictionary(converted, encoding.getIndexType());
  }

  private static ArrowType valueType(
      org.apache.arrow.vector.types.pojo.Field field, @Nullable DictionaryProvider dictionaries) {
    Dictionary dictionary =
        field.getDictionary() == null || dictionaries == null
            ? null
            : dictionaries.lookup(field.getDictionary().getId());
    return dictionary == null ? field.getType() : dictionary.getVector().getField().getType();
  }

  private static Field withType(Field field, ArrowType type, String path) {
    if (type instanceof ArrowType.FixedSizeList fixed && field.children().size() == 1) {
      return asFixedList(field, fixed.getListSize(), path);
    }
    if (type instanceof ArrowType.Timestamp stamp
        && stamp.getTimezone() != null
        && stamp.getTimezone().contains(":")) {
      String zone = stamp.getTimezone();
      return withType(
          field.withMetadata(SPELLED_ZONE, zone),
          new ArrowType.Timestamp(stamp.getUnit(), zone.replace(":", "")),
          path);
    }
    LogicalType converted =
        ArrowTypes.fromArrow(type)
            .orElseThrow(() -> unsupported(path, type, "Cast the column, or leave it out."));
    if (converted.kind().isList() && field.children().size() != 1) {
      throw new InvalidInputException("The list or map '" + path + "' needs one child field.");
    }
    String extension = field.metadata().get(Field.EXTENSION_NAME);
    boolean json =
        converted.kind().isString()
            ? ARROW_JSON.equals(extension)
            : converted.kind().isVariableWidth() && LANCE_JSON.equals(extension);
    return json
        ? field.withType(LogicalType.of(Kind.JSON)).withMetadata(Field.EXTENSION_NAME, LANCE_JSON)
        : field.withType(converted);
  }

  private static Field asFixedList(Field field, int size, String path) {
    Field item = field.child(0);
    boolean bfloat16 =
        item.type().equals(LogicalType.fixedBinary(2))
            && BFLOAT16.equals(item.metadata().get(Field.EXTENSION_NAME));
    LogicalType type =
        LogicalType.fixedList(bfloat16 ? LogicalType.of(Kind.BFLOAT16) : item.type(), size);
    if (item.kind() == Kind.STRUCT) {
      return field.withType(type);
    }
    if (!item.children().isEmpty()) {
      throw unsupported(path, "fixed-size list of " + item.type(), "Use a list instead.");
    }
    String zone = item.metadata().get(SPELLED_ZONE);
    Field leaf = field.withType(type).withChildren(List.of());
    return zone == null ? leaf : leaf.withMetadata(SPELLED_ZONE, zone);
  }

  private static Field asDictionary(Field values, ArrowType.Int keyType) {
    Kind key = ArrowTypes.fromArrow(keyType).orElseThrow().kind();
    boolean storedPlain = values.kind() == Kind.JSON || values.isBlob();
    return storedPlain ? values : values.withType(LogicalType.dictionary(key, values.type()));
  }

  private static UnsupportedFeatureException unsupported(String path, Object type, String advice) {
    return new UnsupportedFeatureException(
        "Column '%s' has the Arrow type %s, which Lance cannot store. %s"
            .formatted(path, type, advice));
  }

  private static UnsupportedFeatureException unknown(Field field) {
    return new UnsupportedFeatureException(
        "Column '%s' has the type '%s', which Javelin does not know. Select the other columns."
            .formatted(field.name(), field.type()));
  }
}
