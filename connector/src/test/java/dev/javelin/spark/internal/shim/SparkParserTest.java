package dev.javelin.spark.internal.shim;

import static dev.javelin.spark.testing.TestSpark.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.javelin.spark.internal.extension.LanceExtensions;
import dev.javelin.spark.testing.TestSpark;
import java.io.IOException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.parser.ParserInterface;
import org.apache.spark.sql.execution.SparkSqlParser;
import org.apache.spark.unsafe.Platform;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Like all tests of this package, {@code .ci/sparks} runs these on each Spark release. */
class SparkParserTest {
  /** As Iceberg's, which it looks for on the session's parser. */
  public interface Extended extends ParserInterface {
    int count(long from, String[] words);
  }

  /** Another extension's parser. */
  public static class Theirs extends SparkSqlParser implements Extended {
    @Override
    public int count(long from, String[] words) {
      if (from < 0) {
        Platform.throwException(new IOException("undeclared"));
      }
      return (int) from + words.length;
    }
  }

  @Test
  void everyMethodOfThisReleaseReachesTheOtherParser() throws Exception {
    List<Method> reached = new ArrayList<>();
    ParserInterface other =
        (ParserInterface)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {ParserInterface.class},
                (proxy, method, arguments) -> {
                  reached.add(method);
                  return null;
                });
    List<Method> all =
        Arrays.stream(ParserInterface.class.getMethods())
            .filter(method -> !Modifier.isStatic(method.getModifiers()))
            .toList();

    for (Method method : all) {
      method.invoke(forwarding(other), new Object[method.getParameterCount()]);
    }

    assertThat(reached).hasSizeGreaterThan(7).isEqualTo(all);
  }

  @Test
  void theOtherParsersInterfacesAndExceptionsShowThrough() {
    Extended parser = (Extended) forwarding(new Theirs());

    assertThat(parser.count(3, new String[2])).isEqualTo(5);
    assertThatThrownBy(() -> parser.count(-1, null)).isExactlyInstanceOf(IOException.class);
  }

  @Test
  void parametersAreBoundAndTheParserStays() {
    SparkSession spark = TestSpark.newSession();
    ParserInterface parser = spark.sessionState().sqlParser();

    assertThat(rows(spark.sql("SELECT :n + 1", Map.<String, Object>of("n", 2))))
        .containsExactly("[3]");
    assertThat(rows(spark.sql("SELECT ? + 1", new Object[] {4}))).containsExactly("[5]");
    assertThat(spark.sessionState().sqlParser()).isSameAs(parser).isInstanceOf(ParserProxy.class);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void insertIntoKeepsItsBranchOnEitherSideOfAnotherParser(boolean first, @TempDir Path folder) {
    SparkSession shared = TestSpark.newSession();
    SparkSessionExtensions extensions = new SparkSessionExtensions();
    extensions.injectParser((session, parser) -> first ? new Theirs() : parser);
    new LanceExtensions().apply(extensions);
    extensions.injectParser((session, parser) -> first ? parser : forwarding(parser));
    SparkSession spark = TestSpark.sessionWith(extensions);
    try {
      SparkSession.setActiveSession(spark);
      spark.sql("CREATE TABLE t USING lance LOCATION '" + folder + "' AS SELECT 1L AS id");
      spark.sql("CALL create_branch('t', 'b')");

      spark.range(5, 6).write().option("branch", "b").mode("overwrite").insertInto("t");

      assertThat(rows(spark.table("t"))).containsExactly("[1]");
      assertThat(rows(spark.table("t.branch_b"))).containsExactly("[5]");
      assertThat(spark.sessionState().sqlParser() instanceof Extended).isEqualTo(first);
    } finally {
      SparkSession.setActiveSession(shared);
    }
  }

  private static ParserInterface forwarding(ParserInterface parser) {
    return ParserProxy.of(parser, (method, arguments, forward) -> forward.get());
  }
}
