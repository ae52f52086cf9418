package dev.javelin.spark.internal.extension;

import dev.javelin.spark.internal.options.Dialect;
import dev.javelin.spark.internal.options.WrongSpark;
import dev.javelin.spark.internal.shim.ParserProxy;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.connector.catalog.CatalogPlugin;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/**
 * Stands for our catalogs on the wrong Spark, to name the right jar. They cannot do so themselves
 * where an interface of theirs is missing: the JVM fails before any of their code runs.
 */
public final class RefusingCatalog implements CatalogPlugin {
  private static final String CATALOGS = "spark.sql.catalog.";
  private static final String OUR_PACKAGE = "dev.javelin.spark.";

  /** Called by Spark. */
  public RefusingCatalog() {}

  /** A catalog may be set at any time, but its name is parsed before it is loaded. */
  static void injectInto(SparkSessionExtensions spark) {
    spark.injectParser(
        (session, parser) ->
            ParserProxy.of(
                parser,
                (method, arguments, forward) -> {
                  replaceIn(SQLConf.get());
                  return forward.get();
                }));
  }

  /** Without {@code Scala}, which is compiled for the other Scala's collections. */
  private static void replaceIn(SQLConf session) {
    session
        .getAllConfs()
        .foreach(
            setting -> {
              if (setting._1().startsWith(CATALOGS) && isOursAndUnloadable(setting._2())) {
                session.setConfString(setting._1(), RefusingCatalog.class.getName());
              }
              return setting;
            });
  }

  /** A class with an official name that does load may be the official connector's own. */
  private static boolean isOursAndUnloadable(String type) {
    if (!type.startsWith(OUR_PACKAGE) && Dialect.ofClass(type) != Dialect.OFFICIAL) {
      return false;
    }
    try {
      Class.forName(type);
      return false;
    } catch (ClassNotFoundException | LinkageError e) {
      return e instanceof LinkageError;
    }
  }

  @Override
  public void initialize(String name, CaseInsensitiveStringMap options) {
    WrongSpark.refuse();
  }

  @Override
  public String name() {
    return getClass().getName();
  }
}
