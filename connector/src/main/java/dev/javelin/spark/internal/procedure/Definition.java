package dev.javelin.spark.internal.procedure;

import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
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
    Function<Arguments, List<Row>> body) {

  List<Parameter> allParameters() {
    return Stream.concat(Stream.of(Parameter.TABLE), parameters.stream()).toList();
  }

  /** All that {@code DESCRIBE PROCEDURE} shows, so it lists the arguments too. */
  String help() {
    StringBuilder text = new StringBuilder(description);
    for (Parameter parameter : allParameters()) {
      String need = parameter.required() ? " (required)" : "";
      text.append("\n  ")
          .append(
              "%s %s%s: %s"
                  .formatted(parameter.name(), parameter.type().sql(), need, parameter.comment()));
    }
    return text.toString();
  }
}
