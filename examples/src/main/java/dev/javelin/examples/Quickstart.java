package dev.javelin.examples;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.count;
import static org.apache.spark.sql.functions.desc;
import static org.apache.spark.sql.functions.max;
import static org.apache.spark.sql.functions.monotonically_increasing_id;

import dev.javelin.format.table.LanceTable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;

/**
 * Converts Parquet to Lance, appends, queries, and reads the version before the append.
 *
 * <p>Usage: {@code Quickstart [--parquet=<file or folder>] [--table=<new folder>]}
 */
public final class Quickstart {
  private static final String USAGE =
      "Usage: Quickstart [--parquet=<file or folder>] [--table=<new folder>]";
  private static final Path WORK = Path.of("target", "quickstart");
  private static final int LATE_ROWS = 1000;

  private Quickstart() {}

  public static void main(String[] args) throws IOException {
    String parquet = option(args, "--parquet=");
    String table = option(args, "--table=");
    if (!Arrays.stream(args).allMatch(arg -> arg.matches("--(parquet|table)=.*"))) {
      exit(USAGE);
    } else if (!parquet.isEmpty() && !Files.exists(Path.of(parquet))) {
      exit("There is no Parquet file or folder at " + Path.of(parquet).toAbsolutePath());
    } else if (!table.isEmpty() && LanceTable.open(table).exists()) {
      exit("There is a table at " + table + " already. Name a new folder.");
    }
    Path work = Files.createTempDirectory(Files.createDirectories(WORK), "run-").toAbsolutePath();
    try (SparkSession spark =
        SparkSession.builder()
            .master("local[*]")
            .config("spark.driver.host", "127.0.0.1")
            .config("spark.ui.enabled", false)
            .config("spark.sql.shuffle.partitions", 4)
            .getOrCreate()) {
      run(
          spark,
          parquet.isEmpty() ? sample(spark, work) : Path.of(parquet).toAbsolutePath(),
          table.isEmpty() ? work.resolve("table.lance") : Path.of(table).toAbsolutePath());
    }
  }

  static void run(SparkSession spark, Path parquet, Path folder) {
    String path = folder.toString();
    LanceTable table = LanceTable.open(path);

    // The last rows are held back for the append, so the table ends as an exact copy.
    Dataset<Row> input = spark.read().parquet(parquet.toString());
    Row last = input.select(monotonically_increasing_id().as("n")).agg(max("n")).first();
    long cut = last.isNullAt(0) ? 0 : last.getLong(0) - LATE_ROWS;
    Dataset<Row> early = input.where(monotonically_increasing_id().leq(cut));
    Dataset<Row> late = input.where(monotonically_increasing_id().gt(cut));

    long start = System.nanoTime();
    early.write().format("lance").save(path);
    report("Converted to version 1", table.latest().rowCount(), start);

    start = System.nanoTime();
    late.write().format("lance").mode("append").save(path);
    report("Appended, giving version 2", table.latest().rowCount(), start);

    start = System.nanoTime();
    summarize(spark.read().format("lance").load(path)).show(5);
    report("Queried", table.latest().rowCount(), start);

    start = System.nanoTime();
    long before = spark.read().format("lance").option("versionAsOf", 1).load(path).count();
    report("Travelled back to version 1", before, start);

    System.out.printf(Locale.ROOT, "%nParquet %,14d bytes  %s%n", bytes(parquet), parquet);
    System.out.printf(Locale.ROOT, "Lance   %,14d bytes  %s%n", bytes(folder), folder);
  }

  /** The commonest values of the first text column, or the first rows if there is none. */
  private static Dataset<Row> summarize(Dataset<Row> rows) {
    for (StructField field : rows.schema().fields()) {
      if (field.dataType() instanceof StringType) {
        String quoted = "`" + field.name().replace("`", "``") + "`";
        return rows.groupBy(col(quoted)).agg(count("*").as("row_count")).orderBy(desc("row_count"));
      }
    }
    return rows;
  }

  private static Path sample(SparkSession spark, Path work) {
    Path parquet = work.resolve("lineitem.parquet");
    System.out.println("Generating TPC-H lineitem as Parquet...");
    Lineitem.generate(spark, 0.2, 4).write().parquet(parquet.toString());
    return parquet;
  }

  private static void report(String step, long rows, long startNanos) {
    double seconds = (System.nanoTime() - startNanos) / 1e9;
    System.out.printf(Locale.ROOT, "%-28s %,12d rows %7.2f s%n", step, rows, seconds);
  }

  private static long bytes(Path fileOrFolder) {
    try (Stream<Path> paths = Files.walk(fileOrFolder, FileVisitOption.FOLLOW_LINKS)) {
      return paths.filter(Files::isRegularFile).mapToLong(file -> file.toFile().length()).sum();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String option(String[] args, String prefix) {
    return Arrays.stream(args)
        .filter(arg -> arg.startsWith(prefix))
        .map(arg -> arg.substring(prefix.length()))
        .findFirst()
        .orElse("");
  }

  private static void exit(String message) {
    System.err.println(message);
    System.exit(2);
  }
}
