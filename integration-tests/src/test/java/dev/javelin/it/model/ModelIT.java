package dev.javelin.it.model;

import dev.javelin.format.testing.Lance12;
import dev.javelin.format.testing.Soak;
import dev.javelin.spark.testing.TestSpark;
import java.nio.file.Path;
import java.util.stream.LongStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Random histories against a model in memory. {@code -Djavelin.histories=N} runs more of them, and
 * {@code -Djavelin.seed=S} starts at another seed, by default for just one.
 */
@Soak.Sampled
class ModelIT {
  private static final long FIRST = Long.getLong("javelin.seed", 0);
  private static final long COUNT =
      FIRST == 0 ? Soak.size("javelin.histories", 2, 12) : Long.getLong("javelin.histories", 1);

  @TempDir Path parent;

  static LongStream seeds() {
    return LongStream.range(FIRST, FIRST + COUNT);
  }

  static LongStream fewerSeeds() {
    return seeds().limit(Math.max(1, COUNT / 6));
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void throughJava(long seed) {
    new History(folder(), seed, JavaStatements::new).run(30, Lance12.isPresent());
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("fewerSeeds")
  void throughSql(long seed) {
    SqlStatements sql = new SqlStatements(TestSpark.newSession(), "lance.`" + folder() + "`");
    new History(folder(), seed, table -> sql).run(25, Lance12.isPresent());
  }

  private Path folder() {
    return parent.resolve("table.lance");
  }
}
