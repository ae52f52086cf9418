package dev.javelin.spark.testing;

import com.google.common.base.Throwables;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.TestExecutionExceptionHandler;
import org.opentest4j.TestAbortedException;

/** On Spark 3.5, skips the rest of a test once Spark itself refuses one of the listed features. */
final class Spark35Gaps implements TestExecutionExceptionHandler {
  /**
   * Only in the test kit or in the Arrow reader that it gives: the connector must not need them.
   */
  private static final String HALF_FLOATS_IN_A_TEST =
      "NYI: FloatingPoint\\(HALF\\)\\s+(?:at (?!dev\\.javelin).*\\s+)*?"
          + "at (?:dev\\.javelin\\.format\\.testing|org\\.apache\\.arrow\\.vector\\.ipc\\.ArrowReader)";

  private static final Map<String, String> REFUSALS =
      Map.of(
          "options in SQL", syntax("(?:INTO|OVERWRITE|FROM|JOIN|UPDATE|TABLE) [^\\n(]*? WITH \\("),
          "MERGE WITH SCHEMA EVOLUTION", syntax("MERGE WITH SCHEMA EVOLUTION"),
          "CLUSTER BY", syntax("TABLE .* CLUSTER BY "),
          "collations", syntax(" COLLATE "),
          "SQL scripts", syntax("BEGIN |EXECUTE IMMEDIATE "),
          "EXPLAIN CALL", syntax("EXPLAIN CALL "),
          "schema(...) for a source with a catalog", "does not support user specified schema",
          "half floats in its Arrow, which reference Lance needs", HALF_FLOATS_IN_A_TEST);

  @Override
  public void handleTestExecutionException(ExtensionContext context, Throwable failure)
      throws Throwable {
    if (!TestSpark.isSpark4()) {
      String text = Throwables.getStackTraceAsString(failure);
      for (Map.Entry<String, String> gap : REFUSALS.entrySet()) {
        if (Pattern.compile(gap.getValue()).matcher(text).find()) {
          throw new TestAbortedException("Spark 3.5 has no " + gap.getKey());
        }
      }
    }
    throw failure;
  }

  /** A syntax error that shows a statement with these words. */
  private static String syntax(String words) {
    return "PARSE_SYNTAX_ERROR.*\\s+== SQL ==\\n(?:.+\\n)*?.*(?:" + words + ")";
  }
}
