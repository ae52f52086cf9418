package dev.javelin.spark.internal.namespace;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.error.UnsupportedFeatureException;
import dev.javelin.format.internal.hadoop.StoreSettings;
import dev.javelin.spark.internal.version.TableRef;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.analysis.NoSuchNamespaceException;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Tables that are named by their paths. It stores nothing, and so knows no other names. */
public final class Paths implements Namespace {
  private final String catalog;
  private final StoreSettings storage;

  public Paths(String catalog, StoreSettings storage) {
    this.catalog = catalog;
    this.storage = storage;
  }

  public static boolean isPath(String name) {
    return name.contains("/") || name.endsWith(".lance");
  }

  @Override
  public @Nullable Address locate(List<String> table) {
    return table.size() == 1 && isPath(table.get(0)) ? new Address(table.get(0), storage) : null;
  }

  @Override
  public boolean isExternal(List<String> table) {
    return false;
  }

  @Override
  public List<String> tables(List<String> parent) throws NoSuchNamespaceException {
    properties(parent);
    return List.of();
  }

  @Override
  public Placement place(List<String> table, @Nullable String location, StructType columns) {
    Address folder = locate(table);
    if (folder == null) {
      throw noRoot();
    }
    if (location != null && !TableRef.of(location, storage).equals(folder.open())) {
      throw new InvalidInputException("A table that is named by its path takes no LOCATION.");
    }
    return Placement.at(folder);
  }

  @Override
  public void drop(List<String> table, boolean purge) {
    TableFiles.remove(TableRef.of(table.get(0), storage));
  }

  @Override
  public void rename(List<String> from, List<String> to) {
    throw new UnsupportedFeatureException(
        "A table that is named by its path cannot be renamed. Stop its writers and move the folder.");
  }

  @Override
  public void createLevel(List<String> level, Map<String, String> properties) {
    throw noRoot();
  }

  private InvalidInputException noRoot() {
    return new InvalidInputException(
        ("Catalog %s has no root, so it knows tables only by path, as in %<s.`/data/t.lance`. To"
                + " use names, set spark.sql.catalog.%<s.root before the catalog's first use.")
            .formatted(catalog));
  }
}
