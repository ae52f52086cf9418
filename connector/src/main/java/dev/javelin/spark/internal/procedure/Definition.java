package dev.javelin.spark.internal.procedure;

import java.util.List;
import java.util.function.Function;
import org.apache.spark.sql.Row;

/**
 * A procedure.
 *
 * @param parameters those after {@code table}, which every procedure takes first
 * @param result the result's columns, as DDL
 */
record Definition(
    String name,
    String description,
    List<Parameter> parameters,
    String result,
    Function<Arguments, List<Row>> body) {}
