package dev.javelin.spark.internal.statement;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.spark.internal.name.Catalogs;
import dev.javelin.spark.internal.name.TableNames;
import dev.javelin.spark.internal.procedure.ProcedureCall;
import dev.javelin.spark.internal.procedure.ProcedureHost;
import dev.javelin.spark.internal.procedure.Procedures;
import dev.javelin.spark.internal.shim.Shims;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.catalog.CatalogPlugin;

/**
 * {@code CALL}, where Spark lacks it. Its arguments become options, under their parameters' names.
 *
 * @param parts the procedure's name as it was typed
 */
record CallStatement(List<String> parts) {
  static final String WORD = "CALL";

  static Optional<CallStatement> in(Tokens tokens) {
    if (Shims.HAS_CALL || !tokens.is(0, WORD)) {
      return Optional.empty();
    }
    List<String> parts = new ArrayList<>();
    for (int at = 1; at < tokens.endOfPath(1); at += 2) {
      parts.add(tokens.name(at));
    }
    return parts.isEmpty() ? Optional.empty() : Optional.of(new CallStatement(parts));
  }

  /** An unknown name may be another engine's, so it is not refused yet. */
  Statement statement() {
    return new Statement(
        WORD + " <procedure>",
        "(<arguments>)",
        Procedures.has(name()) ? Procedures.resultOf(name()) : "",
        this::run);
  }

  /** In order. Refuses an unknown procedure. */
  List<String> parameters() {
    return Procedures.parametersOf(name());
  }

  /** Whether it is ours even though another parser, such as Iceberg's, takes it. */
  boolean isOurs(SparkSession session) {
    return Procedures.has(name())
        && (parts.size() == 1 || catalog(session) instanceof ProcedureHost);
  }

  String name() {
    return parts.get(parts.size() - 1);
  }

  private List<Row> run(Clauses clauses) {
    ProcedureCall call = new ProcedureCall(clauses.session(), name());
    parameters().forEach(name -> clauses.options().value(name).ifPresent(v -> call.with(name, v)));
    return call.runIn(host(clauses.session()));
  }

  private CatalogPlugin catalog(SparkSession session) {
    return TableNames.qualify(session, parts).catalog();
  }

  private CatalogPlugin host(SparkSession session) {
    CatalogPlugin asked = catalog(session);
    if (asked instanceof ProcedureHost) {
      return asked;
    }
    String qualifier = String.join(".", parts.subList(0, parts.size() - 1));
    if (!qualifier.matches("(?i)|system|spark_catalog(\\.system)?")) {
      throw new InvalidInputException(
          "'%s' is no Lance catalog, so it has no procedures. Leave it out: CALL %s(...)."
              .formatted(qualifier, name()));
    }
    return new Catalogs(session).named(TableNames.METASTORE_CATALOG);
  }
}
