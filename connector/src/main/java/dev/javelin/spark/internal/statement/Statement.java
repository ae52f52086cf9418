package dev.javelin.spark.internal.statement;

import java.util.List;
import java.util.function.Function;
import org.apache.spark.sql.Row;

/**
 * A kind of statement.
 *
 * @param head the {@link Form} of its start. SQL that starts so is meant as this statement, unless
 *     another parser takes it.
 * @param rest the form of what follows
 * @param result its columns as DDL, or empty for none
 */
record Statement(String head, String rest, String result, Function<Clauses, List<Row>> body) {
  static final String ALTER = "ALTER TABLE <table> ";
  static final String WITH = " [WITH (<options>)]";

  String form() {
    return (head + " " + rest).strip();
  }

  /** Its keywords, for messages. */
  @Override
  public String toString() {
    return head.replaceAll("\\{(\\w+)[^}]*}", "$1").replaceAll(" (<\\w+>|\\[.*?])", "");
  }
}
