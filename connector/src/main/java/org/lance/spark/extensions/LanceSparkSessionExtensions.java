package org.lance.spark.extensions;

import dev.javelin.spark.internal.extension.LanceExtensions;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.SparkSessionExtensionsProvider;
import scala.runtime.BoxedUnit;

/** Chooses the official connector's behaviour. A session has Javelin's rules without it. */
public final class LanceSparkSessionExtensions implements SparkSessionExtensionsProvider {
  /** Called by Spark. */
  public LanceSparkSessionExtensions() {}

  @Override
  public BoxedUnit apply(SparkSessionExtensions spark) {
    LanceExtensions.markOfficial(spark);
    return BoxedUnit.UNIT;
  }
}
