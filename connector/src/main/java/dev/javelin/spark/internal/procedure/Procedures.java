package dev.javelin.spark.internal.procedure;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.internal.util.Spelling;
import dev.javelin.spark.internal.cache.CachedPlans;
import dev.javelin.spark.internal.version.TableRef;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Every procedure. */
public final class Procedures {
  public static final String NAMESPACE = "system";

  static final List<Definition> ALL =
      Stream.of(
              HistoryProcedures.ALL,
              CopyProcedures.ALL,
              IndexProcedures.ALL,
              OptimizeProcedure.ALL,
              CleanupProcedure.ALL,
              RowProcedures.ALL,
              VerifyProcedure.ALL,
              UpgradeProcedure.ALL)
          .flatMap(List::stream)
          .toList();

  /** What Delta, Iceberg and the official connector call the same work. */
  private static final Map<String, String> FOREIGN_NAMES =
      Map.of("vacuum", "cleanup", "expire_snapshots", "cleanup", "rewrite_data_files", "optimize");

  private Procedures() {}

  /** The procedure that a name is a mistake for. */
  private static Optional<String> meant(String name) {
    String folded = name.toLowerCase(Locale.ROOT);
    return Optional.ofNullable(FOREIGN_NAMES.get(folded)).or(() -> Spelling.nearest(name, names()));
  }

  public static List<String> names() {
    return ALL.stream().map(Definition::name).sorted().toList();
  }

  public static boolean has(String name) {
    return names().stream().anyMatch(name::equalsIgnoreCase);
  }

  /** The columns of a procedure's result, as DDL. */
  public static String resultOf(String name) {
    return named(name).result();
  }

  /** The names of a procedure's parameters, in order. */
  public static List<String> parametersOf(String name) {
    return named(name).allParameters().stream().map(Parameter::name).toList();
  }

  static Definition named(String name) {
    return ALL.stream()
        .filter(definition -> definition.name().equalsIgnoreCase(name))
        .findFirst()
        .orElseThrow(
            () ->
                new InvalidInputException(
                    "There is no procedure '%s'; there are %s.%s"
                        .formatted(
                            name,
                            names(),
                            meant(name).map(" Did you mean '%s'?"::formatted).orElse(""))));
  }

  /** Runs a job that may commit, and then refreshes what Spark has cached of the table. */
  static <T> T change(TableRef table, Supplier<T> job) {
    table.checkWritable();
    try {
      return job.get();
    } finally {
      CachedPlans.refresh(table);
    }
  }
}
