package dev.javelin.spark.internal.extension;

import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.parser.ParserInterface;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import scala.Function2;
import scala.collection.mutable.Buffer;

/**
 * Puts our parser around those of all other extensions. Delta's and Iceberg's keep statements such
 * as {@code OPTIMIZE} from the parsers inside them, whatever the table, and a JVM's builder applies
 * {@code spark.sql.extensions} after the jar's. Spark has no way to ask for the last place, so ours
 * joins the last builder while the session's parser is being built.
 */
final class OuterParser implements Function2<SparkSession, ParserInterface, ParserInterface> {
  private static final Logger LOG = LoggerFactory.getLogger(OuterParser.class);

  private final SparkSessionExtensions extensions;

  /** What builds the parser inside ours, when this is the last builder. */
  private final Function2<SparkSession, ParserInterface, ParserInterface> inner;

  private OuterParser(
      SparkSessionExtensions extensions,
      Function2<SparkSession, ParserInterface, ParserInterface> inner) {
    this.extensions = extensions;
    this.inner = inner;
  }

  static void injectInto(SparkSessionExtensions spark) {
    spark.injectParser(new OuterParser(spark, (session, parser) -> parser));
  }

  @Override
  public ParserInterface apply(SparkSession session, ParserInterface delegate) {
    ParserInterface parser = inner.apply(session, delegate);
    return leaveToTheLast() ? parser : LanceParser.around(session, parser);
  }

  /** Never throws: the jar's presence must not break queries that do not use it. */
  @SuppressWarnings("unchecked") // The type of that field.
  private boolean leaveToTheLast() {
    try {
      var builders =
          (Buffer<Function2<SparkSession, ParserInterface, ParserInterface>>)
              FieldUtils.readField(extensions, "parserBuilders", true);
      synchronized (extensions) {
        var last = builders.last();
        if (!(last instanceof OuterParser)) {
          builders.update(builders.size() - 1, new OuterParser(extensions, last));
        }
        return last != this;
      }
    } catch (IllegalAccessException | RuntimeException e) {
      LOG.warn("Another extension may take the statements on Lance tables. Use CALL for them.", e);
      return false;
    }
  }
}
