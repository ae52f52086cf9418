package dev.javelin.spark.internal.convert;

import dev.javelin.format.error.InvalidOptionException;
import dev.javelin.format.internal.maintenance.TableConfig;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.internal.util.Spelling;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Turns options and table properties such as {@code emb.arrow.fixed-size-list.size} into metadata.
 */
public final class ColumnProperties {
  private static final String ENCODING = "lance.encoding";
  private static final Pattern PROPERTY = TableConfig.COLUMN_PROPERTY;
  private static final Map<String, String> METADATA_KEYS =
      Map.ofEntries(
          Map.entry(FieldKeys.FIXED_LIST_SIZE, FieldKeys.FIXED_LIST_SIZE),
          Map.entry(FieldKeys.FLOAT16, FieldKeys.FLOAT16),
          Map.entry(FieldKeys.UINT8, FieldKeys.UINT8),
          Map.entry(FieldKeys.FIXED_BINARY_WIDTH, FieldKeys.FIXED_BINARY_WIDTH),
          Map.entry(FieldKeys.LARGE_LIST, FieldKeys.LARGE_LIST),
          Map.entry("arrow.large_var_char", FieldKeys.LARGE_STRING),
          Map.entry("arrow.large_var_binary", FieldKeys.LARGE_BINARY),
          Map.entry(ENCODING, Field.BLOB),
          Map.entry("lance.compression", "lance-encoding:compression"),
          Map.entry("lance.compression-level", "lance-encoding:compression-level"),
          Map.entry("lance.structural-encoding", "lance-encoding:structural-encoding"),
          Map.entry("lance.rle-threshold", "lance-encoding:rle-threshold"),
          Map.entry("lance.dict-divisor", "lance-encoding:dict-divisor"),
          Map.entry("lance.dict-size-ratio", "lance-encoding:dict-size-ratio"),
          Map.entry("lance.dict-values-compression", "lance-encoding:dict-values-compression"),
          Map.entry(
              "lance.dict-values-compression-level",
              "lance-encoding:dict-values-compression-level"),
          Map.entry("lance.minichunk-size", "lance-encoding:minichunk-size"),
          Map.entry("lance.bss", "lance-encoding:bss"));

  /**
   * What a column's property sets.
   *
   * @param column the column's dotted name
   * @param key the key in its metadata
   */
  public record Target(String column, String key) {
    /** Whether it decides what the column is, and not only how new pages are encoded. */
    public boolean choosesType() {
      return key.equals(Field.BLOB) || FieldKeys.ARROW_HINTS.contains(key);
    }

    /** If it names the element of one of a table's arrays, the same as that array's property. */
    public Target in(Schema table) {
      List<String> path = Schema.splitName(column);
      int last = path.size() - 1;
      return last > 0
              && isOfElement(path.get(last), key)
              && table.resolve(path.subList(0, last)).kind().isList()
          ? new Target(column.substring(0, column.lastIndexOf('.')), FieldKeys.ELEMENT + key)
          : this;
    }
  }

  private ColumnProperties() {}

  /** What may follow a column's name in a property. */
  public static Set<String> suffixes() {
    Set<String> suffixes = new TreeSet<>(METADATA_KEYS.keySet());
    FieldKeys.ARROW_HINTS.stream()
        .filter(key -> key.startsWith(FieldKeys.ELEMENT))
        .forEach(suffixes::add);
    return suffixes;
  }

  /** Refuses a key that is no column property, or a misspelt one. */
  public static Target targetOf(String property) {
    Matcher key = PROPERTY.matcher(property);
    String setting = key.matches() ? key.group(2).toLowerCase(Locale.ROOT) : property;
    String metadataKey = METADATA_KEYS.get(setting);
    if (metadataKey == null) {
      throw new InvalidOptionException(
          property,
          "Unknown column property '%s'.%s"
              .formatted(property, Spelling.suggestion(setting, METADATA_KEYS.keySet())));
    }
    return new Target(key.group(1), metadataKey);
  }

  /** The properties that would give columns, and the fields of their structs, this metadata. */
  public static Map<String, String> of(StructType columns) {
    Map<String, String> properties = new TreeMap<>();
    for (StructField column : columns.fields()) {
      String prefix = QuotingUtils.quoteIfNeeded(column.name()) + ".";
      Map<String, String> metadata = FieldMetadata.toLance(column.metadata());
      METADATA_KEYS.forEach(
          (setting, key) -> {
            String value = metadata.get(key);
            if (value != null) {
              properties.put(prefix + setting, setting.equals(ENCODING) ? "blob" : value);
            }
            String inner = metadata.get(FieldKeys.ELEMENT + key);
            if (inner != null) {
              properties.put(prefix + FieldKeys.ELEMENT + setting, inner);
            }
          });
      if (column.dataType() instanceof StructType struct) {
        of(struct).forEach((key, value) -> properties.put(prefix + key, value));
      }
    }
    return properties;
  }

  /** Whether a key has the form of a column's property. */
  public static boolean isColumnProperty(String key) {
    return PROPERTY.matcher(key).matches();
  }

  /** The columns with their properties as metadata. Other keys are ignored. */
  public static StructType apply(StructType columns, Map<String, String> properties) {
    StructType result = columns;
    for (Map.Entry<String, String> property : properties.entrySet()) {
      Matcher key = PROPERTY.matcher(property.getKey());
      if (key.matches()) {
        String setting = key.group(2).toLowerCase(Locale.ROOT);
        String metadataKey = targetOf(key.group()).key();
        String value = property.getValue().strip().toLowerCase(Locale.ROOT);
        if (setting.equals(ENCODING) && !value.equals("blob")) {
          throw new InvalidOptionException(
              key.group(),
              "Bad value '%s' for %s: it must be blob."
                  .formatted(property.getValue(), key.group()));
        }
        List<String> path =
            position(result, key.group(1)) >= 0
                ? List.of(key.group(1))
                : Schema.splitName(key.group(1));
        result =
            annotate(
                result, path, key.group(), metadataKey, setting.equals(ENCODING) ? "true" : value);
      }
    }
    return result;
  }

  private static boolean isOfElement(String name, String key) {
    return (name + ".").equalsIgnoreCase(FieldKeys.ELEMENT)
        && FieldKeys.ARROW_HINTS.contains(FieldKeys.ELEMENT + key);
  }

  private static StructType annotate(
      StructType struct, List<String> path, String property, String key, String value) {
    int position = position(struct, path.get(0));
    if (position >= 0
        && path.size() == 2
        && struct.fields()[position].dataType() instanceof ArrayType
        && isOfElement(path.get(1), key)) {
      return annotate(struct, path.subList(0, 1), property, FieldKeys.ELEMENT + key, value);
    }
    if (position < 0
        || (path.size() > 1 && !(struct.fields()[position].dataType() instanceof StructType))) {
      throw new InvalidOptionException(
          property,
          "The property '%s' names no column.%s"
              .formatted(property, Spelling.suggestion(path.get(0), List.of(struct.fieldNames()))));
    }
    StructField[] fields = struct.fields().clone();
    StructField field = fields[position];
    DataType type = field.dataType();
    MetadataBuilder metadata = new MetadataBuilder().withMetadata(field.metadata());
    if (path.size() == 1) {
      metadata.putString(key, value);
      if (key.endsWith(FieldKeys.FLOAT16)) {
        metadata.remove(
            FieldKeys.STORED_TYPE); // The choice is the user's, wherever the rows come from.
      }
    } else {
      type = annotate((StructType) type, path.subList(1, path.size()), property, key, value);
    }
    fields[position] = new StructField(field.name(), type, field.nullable(), metadata.build());
    return new StructType(fields);
  }

  /** The field with this name, in any letter case if none has it exactly; or -1. */
  public static int position(StructType struct, String name) {
    List<String> names = List.of(struct.fieldNames());
    return names.contains(name)
        ? names.indexOf(name)
        : IntStream.range(0, names.size())
            .filter(i -> names.get(i).equalsIgnoreCase(name))
            .findFirst()
            .orElse(-1);
  }
}
