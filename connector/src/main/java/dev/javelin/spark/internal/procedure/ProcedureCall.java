package dev.javelin.spark.internal.procedure;

import dev.javelin.format.error.InvalidOptionException;
import dev.javelin.spark.internal.table.LocalRows;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.CatalystTypeConverters;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Literal$;
import org.apache.spark.sql.connector.catalog.CatalogPlugin;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** A call of a procedure by a statement that stands for it. */
public final class ProcedureCall {
  private final SparkSession session;
  private final Definition definition;
  private final Map<String, Literal> values = new HashMap<>();

  public ProcedureCall(SparkSession session, String procedure) {
    this.session = session;
    definition = Procedures.named(procedure);
  }

  /** The names of those after {@code table}. */
  public List<String> parameters() {
    return definition.parameters().stream().map(Parameter::name).toList();
  }

  /** Gives an argument, as a literal or as a plain Java value. */
  public ProcedureCall with(String name, Object value) {
    if (values.put(name, value instanceof Literal given ? given : Literal$.MODULE$.apply(value))
        != null) {
      throw new InvalidOptionException(
          name, "The statement sets %s in two ways. Keep one.".formatted(name));
    }
    return this;
  }

  public ProcedureCall without(String name) {
    values.remove(name);
    return this;
  }

  public ProcedureCall withMap(String name, Map<String, String> entries) {
    DataType type = DataTypes.createMapType(DataTypes.StringType, DataTypes.StringType);
    return with(
        name,
        new Literal(CatalystTypeConverters.createToCatalystConverter(type).apply(entries), type));
  }

  /** Runs it as a procedure of a catalog, in which it looks for tables first. */
  public List<Row> runIn(@Nullable CatalogPlugin home) {
    return definition
        .body()
        .apply(new Arguments(session, definition.name(), definition.allParameters(), values, home));
  }

  /** Runs it, and gives these columns of its result. */
  public List<Row> run(String... columns) {
    StructType all = LocalRows.columns(definition.result());
    return runIn(null).stream()
        .map(row -> LocalRows.row(Stream.of(columns).map(all::fieldIndex).map(row::get).toArray()))
        .toList();
  }
}
