package dev.javelin.spark.internal.namespace;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A metastore of databases that hold tables of any format. Names are in lower case. A refusal is an
 * {@code InvalidInputException} or a {@code TableExistsException}; after a {@code StorageException}
 * a change may have been made.
 */
interface DatabaseClient {
  /** What marks an entry as a Lance table's, for Lance's own namespaces too. */
  Map<String, String> MARKS = Map.of("table_type", "lance", "managed_by", "storage");

  /**
   * A table of any format.
   *
   * @param location null unless it is a Lance table
   */
  record Entry(String name, @Nullable String location) {
    static Entry of(String name, @Nullable Map<String, String> marks, @Nullable String location) {
      boolean lance = marks != null && "lance".equalsIgnoreCase(marks.get("table_type"));
      return new Entry(name, lance && location != null && !location.isBlank() ? location : null);
    }
  }

  List<String> databases();

  /** A database's properties, with Spark's names for its location and comment, or null. */
  @Nullable Map<String, String> database(String name);

  void createDatabase(String name, Map<String, String> properties);

  void alterDatabase(String name, Map<String, String> properties);

  /** Removes an empty database, and no files. */
  void dropDatabase(String name);

  List<Entry> tables(String database);

  @Nullable Entry table(String database, String name);

  /** What follows a table's name in that of its folder. */
  String folderSuffix();

  void createTable(String database, String name, String location);

  /** Moves no files. */
  void renameTable(String database, String name, String newDatabase, String newName);

  /** Removes no files. */
  void dropTable(String database, String name);
}
