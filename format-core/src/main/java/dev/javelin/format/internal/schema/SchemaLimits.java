package dev.javelin.format.internal.schema;

import dev.javelin.format.error.UnsupportedFeatureException;
import java.util.List;
import java.util.Map;

/** The largest schema that a table may have, on write and on read. */
public final class SchemaLimits {
  /** Bounds recursion everywhere else. */
  public static final int MAX_DEPTH = 100;

  /** Counts nested fields too. */
  public static final int MAX_FIELDS = 100_000;

  /** Of all names, and all metadata of the schema and its fields. */
  public static final int MAX_TEXT_CHARS = 64 << 20;

  private SchemaLimits() {}

  public static void check(Schema schema) {
    checkFieldCount(count(schema.fields(), 0));
    long text =
        length(schema.metadata())
            + schema.flatten().mapToLong(f -> f.name().length() + length(f.metadata())).sum();
    if (text > MAX_TEXT_CHARS) {
      throw new UnsupportedFeatureException(
          ("The schema's names and metadata have %d characters, and the limit is %d. Keep large"
                  + " values in a column instead.")
              .formatted(text, MAX_TEXT_CHARS));
    }
  }

  public static void checkFieldCount(long fields) {
    if (fields > MAX_FIELDS) {
      throw new UnsupportedFeatureException(
          ("The schema has %d fields, nested ones included, and the limit is %d. Use a list or a"
                  + " map for columns of one kind.")
              .formatted(fields, MAX_FIELDS));
    }
  }

  /** Takes the number of fields above this one. */
  public static void checkDepth(String field, int depth) {
    if (depth >= MAX_DEPTH) {
      throw new UnsupportedFeatureException(
          "Field '%s' is nested more than %d levels deep, which is the limit."
              .formatted(field, MAX_DEPTH));
    }
  }

  private static long count(List<Field> fields, int depth) {
    long count = fields.size();
    for (Field field : fields) {
      checkDepth(field.name(), depth);
      count += count(field.children(), depth + 1);
    }
    return count;
  }

  private static long length(Map<String, String> metadata) {
    return metadata.entrySet().stream()
        .mapToLong(entry -> (long) entry.getKey().length() + entry.getValue().length())
        .sum();
  }
}
