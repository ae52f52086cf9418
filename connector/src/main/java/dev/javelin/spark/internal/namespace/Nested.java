package dev.javelin.spark.internal.namespace;

import dev.javelin.format.internal.commit.MapChanges;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.analysis.NoSuchNamespaceException;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.catalyst.analysis.TableAlreadyExistsException;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** The part of a namespace that lies below one of its levels. */
public record Nested(Namespace whole, List<String> top) implements Namespace {
  static List<String> join(List<String> outer, List<String> inner) {
    return Stream.concat(outer.stream(), inner.stream()).toList();
  }

  @Override
  public @Nullable Address locate(List<String> table) {
    return whole.locate(join(top, table));
  }

  @Override
  public boolean exists(List<String> table) {
    return whole.exists(join(top, table));
  }

  @Override
  public boolean isExternal(List<String> table) {
    return whole.isExternal(join(top, table));
  }

  @Override
  public List<String> tables(List<String> parent) throws NoSuchNamespaceException {
    return whole.tables(join(top, parent));
  }

  @Override
  public Placement place(List<String> table, @Nullable String location, StructType columns)
      throws NoSuchNamespaceException {
    return whole.place(join(top, table), location, columns);
  }

  @Override
  public void drop(List<String> table, boolean purge) {
    whole.drop(join(top, table), purge);
  }

  @Override
  public void deregister(List<String> table) {
    whole.deregister(join(top, table));
  }

  @Override
  public void rename(List<String> from, List<String> to)
      throws NoSuchTableException, TableAlreadyExistsException {
    whole.rename(join(top, from), join(top, to));
  }

  @Override
  public Map<String, String> properties(List<String> level) throws NoSuchNamespaceException {
    return whole.properties(join(top, level));
  }

  @Override
  public List<String> levels(List<String> parent) {
    return whole.levels(join(top, parent));
  }

  @Override
  public void createLevel(List<String> level, Map<String, String> properties) {
    whole.createLevel(join(top, level), properties);
  }

  @Override
  public void alterLevel(List<String> level, MapChanges changes) {
    whole.alterLevel(join(top, level), changes);
  }

  @Override
  public boolean dropLevel(List<String> level, boolean cascade) {
    return whole.dropLevel(join(top, level), cascade);
  }
}
