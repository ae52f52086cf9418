package dev.javelin.spark.extensions;

import dev.javelin.spark.internal.extension.LanceExtensions;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.SparkSessionExtensionsProvider;
import scala.runtime.BoxedUnit;

/**
 * Gives a session Javelin's parser and rules. Only Spark 3.5 needs it in {@code
 * spark.sql.extensions}, and only from Python or R; elsewhere it changes nothing.
 */
public final class LanceSparkExtensions implements SparkSessionExtensionsProvider {
  /** Called by Spark. */
  public LanceSparkExtensions() {}

  @Override
  public BoxedUnit apply(SparkSessionExtensions spark) {
    LanceExtensions.applyAsNamed(spark);
    return BoxedUnit.UNIT;
  }
}
