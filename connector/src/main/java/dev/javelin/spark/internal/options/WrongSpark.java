package dev.javelin.spark.internal.options;

import dev.javelin.spark.internal.shim.Shims;
import java.util.Optional;
import org.apache.spark.package$;
import scala.util.Properties;

/** A Spark that this jar was not compiled for. Most of our classes cannot even be loaded there. */
public final class WrongSpark {
  private WrongSpark() {}

  /** What to tell the user, if this is such a Spark. */
  public static Optional<String> advice() {
    return advice(
        Shims.MAJOR_VERSION, package$.MODULE$.SPARK_VERSION(), Properties.versionNumberString());
  }

  /** Not with one of our exceptions, which extend a class of the right Spark. */
  public static void refuse() {
    Optional<String> advice = advice();
    if (advice.isPresent()) {
      throw new UnsupportedOperationException(advice.get());
    }
  }

  static Optional<String> advice(int builtFor, String spark, String scala) {
    int running = Integer.parseInt(spark.split("\\.", 2)[0]);
    boolean hasJar = running >= 4 || (spark.startsWith("3.5.") && scala.startsWith("2.12."));
    if (hasJar && Math.min(running, 4) == builtFor) {
      return Optional.empty();
    }
    String cure =
        hasJar
            ? "Start Spark with %s in its place.".formatted(jarFor(running))
            : "Use Spark 4 with %s, or Spark 3.5 on Scala 2.12 with %s."
                .formatted(jarFor(4), jarFor(3));
    return Optional.of(
        "This is Spark %s on Scala %s, on which Javelin's %s does not run. %s"
            .formatted(spark, scala, jarFor(builtFor), cure));
  }

  private static String jarFor(int major) {
    return major >= 4 ? "javelin-spark.jar" : "javelin-spark-3.5.jar";
  }
}
