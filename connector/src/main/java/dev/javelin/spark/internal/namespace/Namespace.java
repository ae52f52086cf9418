package dev.javelin.spark.internal.namespace;

import dev.javelin.format.error.UnsupportedFeatureException;
import dev.javelin.format.internal.commit.MapChanges;
import dev.javelin.spark.internal.name.TableNames;
import dev.javelin.spark.internal.table.MetadataTables;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.analysis.NoSuchNamespaceException;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.catalyst.analysis.TableAlreadyExistsException;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Ties names to the folders of tables. All else about a table, such as its columns, versions and
 * branches, is in that folder and is the catalog's business.
 *
 * <p>A name is its levels as the user typed them, without the catalog's. The top level is the empty
 * name, and by default the only level. Threads share a namespace.
 */
public interface Namespace {
  /**
   * Where a name leads, or null, also if it is a table of another format. No table need be there.
   */
  @Nullable Address locate(List<String> table);

  /** A table exists until its drop has finished, or else Spark would not let one be run again. */
  default boolean exists(List<String> table) {
    Address address = locate(table);
    return address != null && address.open().log().isOccupied();
  }

  /** Whether a user gave the table its location. */
  boolean isExternal(List<String> table);

  /** The last levels of the names of the tables that exist in {@code parent}. */
  List<String> tables(List<String> parent) throws NoSuchNamespaceException;

  /** Finds a place for a new table, in {@code location} if that is given. */
  Placement place(List<String> table, @Nullable String location, StructType columns)
      throws NoSuchNamespaceException;

  /** Removes a table that exists. The files of an external one stay unless told to purge. */
  void drop(List<String> table, boolean purge);

  /** Removes the name of a table that exists, and keeps its files whoever chose its folder. */
  default void deregister(List<String> table) {
    if (!isExternal(table)) {
      throw new UnsupportedFeatureException(
          "This catalog cannot drop a table and keep its files. Use DROP TABLE ... PURGE.");
    }
    drop(table, false);
  }

  /** Gives a table that exists a name that is free. */
  void rename(List<String> from, List<String> to)
      throws NoSuchTableException, TableAlreadyExistsException;

  /** The properties of a level that holds tables. */
  default Map<String, String> properties(List<String> level) throws NoSuchNamespaceException {
    if (!level.isEmpty()) {
      throw new NoSuchNamespaceException(level.toArray(String[]::new));
    }
    return Map.of();
  }

  /** Whether the top level is the only one that there can be. */
  default boolean isFlat() {
    return false;
  }

  /** The names of the levels directly below one that exists. */
  default List<String> levels(List<String> parent) {
    return List.of();
  }

  /** Adds a level that does not exist. */
  default void createLevel(List<String> level, Map<String, String> properties) {
    throw fixedLevels();
  }

  /** Changes the properties of a level below the top. */
  default void alterLevel(List<String> level, MapChanges changes) {
    throw fixedLevels();
  }

  /** Drops a level below the top, with all that it holds if told to cascade. False if not empty. */
  default boolean dropLevel(List<String> level, boolean cascade) {
    throw fixedLevels();
  }

  /**
   * Whether a name may be a part of a table, like {@code t.versions} or {@code t.branch_dev}. A
   * server cannot know that, and may refuse the name instead of not finding it.
   */
  static boolean mayBePartOfTable(List<String> name) {
    String last = name.get(name.size() - 1);
    return TableNames.isRefSuffix(last) || MetadataTables.named(last).isPresent();
  }

  private static UnsupportedFeatureException fixedLevels() {
    return new UnsupportedFeatureException("The namespaces of this catalog cannot be changed.");
  }
}
