package dev.javelin.spark.internal.convert;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Kind;
import dev.javelin.format.internal.schema.NamePairing;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.internal.write.SchemaChange;
import dev.javelin.format.internal.write.SchemaMerge;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Describes a query's columns in the terms of the table that they go to. Spark has fewer types than
 * Arrow, so a column that the table already has takes its stored definition.
 */
public final class IncomingSchemas {
  private final boolean caseSensitive = SQLConf.get().caseSensitiveAnalysis();
  private final NamePairing names = NamePairing.of(caseSensitive);

  private IncomingSchemas() {}

  /** The schema of a table that is new, or that keeps nothing of the old one. */
  public static Schema forNewTable(StructType columns) {
    Schema schema = LanceTypes.toLance(columns);
    new IncomingSchemas().checkNames(schema.fields(), "");
    return schema;
  }

  /** Stored fields where names match, and new ones elsewhere. {@link RowShape} checks the types. */
  public static Schema forAppend(StructType columns, Schema stored) {
    return new Schema(
        new IncomingSchemas().appended(forNewTable(columns).fields(), stored.fields()));
  }

  /** What {@code mergeSchema} widens for these columns. */
  public static SchemaChange widening(StructType columns, Manifest table) {
    return SchemaMerge.widening(table, forNewTable(columns), new IncomingSchemas().names);
  }

  /** What a MERGE that evolves the schema adds for these columns. */
  public static SchemaChange extending(StructType columns, Manifest table) {
    return SchemaMerge.extending(table, forNewTable(columns), new IncomingSchemas().names);
  }

  /** The query's columns, each with what it keeps of the stored one of its name. */
  public static Schema forOverwrite(StructType columns, Schema stored) {
    boolean sql =
        Arrays.stream(columns.fields()).anyMatch(c -> c.metadata().contains(FieldKeys.FROM_SQL));
    return new IncomingSchemas()
        .replaced(
            columns,
            stored,
            sql ? InheritedColumns.Source.SQL_QUERY : InheritedColumns.Source.DATA_FRAME);
  }

  /** Like {@link #forOverwrite}, for the columns that a {@code REPLACE TABLE} lists. */
  public static Schema forDeclared(StructType columns, Schema stored) {
    return new IncomingSchemas().replaced(columns, stored, InheritedColumns.Source.SQL_COLUMNS);
  }

  /** A stored schema for a {@code REPLACE} that clears the primary key. */
  public static Schema withoutKey(Schema stored) {
    return stored.withFields(stored.fields().stream().map(InheritedColumns::withoutKey).toList());
  }

  /** Notes on a column that a statement in SQL chose its type. */
  public static Metadata markAsSql(Metadata column) {
    return new MetadataBuilder().withMetadata(column).putString(FieldKeys.FROM_SQL, "true").build();
  }

  private Schema replaced(StructType columns, Schema stored, InheritedColumns.Source source) {
    Schema fresh = new Schema(Arrays.stream(columns.fields()).map(LanceTypes::withHints).toList());
    checkNames(fresh.fields(), "");
    Schema merged = new InheritedColumns(source, names).merge(fresh, stored);
    Schema spent = merged.withFields(merged.fields().stream().map(TypeHints::spent).toList());
    return source == InheritedColumns.Source.DATA_FRAME
        ? ColumnRules.keepingGenerated(spent, stored)
        : spent;
  }

  private void checkNames(List<Field> siblings, String prefix) {
    Set<String> seen = new HashSet<>();
    for (Field field : siblings) {
      if (!seen.add(key(field))) {
        throw new InvalidInputException(
            "Two columns are named '%s%s'. Rename one of them.".formatted(prefix, field.name()));
      }
      checkNames(field.children(), prefix + field.name() + ".");
    }
  }

  private List<Field> appended(List<Field> fresh, List<Field> stored) {
    Map<String, Field> partners = names.partnersOf(fresh, stored);
    return fresh.stream().map(field -> appended(field, partners.get(field.name()))).toList();
  }

  private Field appended(Field fresh, @Nullable Field stored) {
    if (stored == null) {
      return fresh;
    }
    if (isStruct(fresh) && isStruct(stored)) {
      return stored.withChildren(appended(fresh.children(), stored.children()));
    }
    return areAlikeLists(fresh, stored) ? withItems(fresh, stored, this::appended) : stored;
  }

  /** Pairs the items of two lists, or the keys and the values of two maps. */
  private static Field withItems(Field fresh, Field stored, BiFunction<Field, Field, Field> pair) {
    Field item = stored.child(0);
    if (stored.kind() != Kind.MAP) {
      return stored.withChildren(List.of(pair.apply(fresh.child(0), item)));
    }
    Field entry = fresh.child(0);
    return stored.withChildren(
        List.of(
            item.withChildren(
                List.of(
                    pair.apply(entry.child(0), item.child(0)),
                    pair.apply(entry.child(1), item.child(1))))));
  }

  private static boolean areAlikeLists(Field fresh, Field stored) {
    return fresh.kind().isList()
        && (stored.kind().isList()
            || (stored.kind() == Kind.FIXED_LIST && !stored.children().isEmpty()))
        && (fresh.kind() == Kind.MAP) == (stored.kind() == Kind.MAP);
  }

  private static boolean isStruct(Field field) {
    return field.kind() == Kind.STRUCT && SparkTypes.sqlTypeOf(field) instanceof StructType;
  }

  private String key(Field field) {
    return caseSensitive ? field.name() : field.name().toLowerCase(Locale.ROOT);
  }
}
