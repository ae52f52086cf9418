package dev.javelin.format.testing;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Schema;

/** Seeded schemas that one file version can hold, with random {@code lance-encoding} metadata. */
public final class RandomSchemas {
  public static final List<String> VERSIONS = List.of("2.0", "2.1", "2.2");

  /** One spelling of every fixed-width type. */
  public static final List<String> FIXED_TYPES =
      Stream.concat(
              Schemas.SCALARS.keySet().stream().filter(n -> !n.matches("null|.*string|.*binary")),
              Stream.of(
                  "timestamp_us(UTC)",
                  "timestamp_ns(Europe/Paris)",
                  "decimal(9,2)",
                  "decimal(38,10)",
                  "decimal256(60,5)",
                  "fixed_binary(3)",
                  "fixed_binary(16)",
                  "fixed_binary(300)"))
          .toList();

  public static final List<String> VARIABLE_TYPES =
      List.of("string", "large_string", "binary", "large_binary");

  private static final List<String> COMMON_TYPES =
      List.of("bool", "int32", "int64", "float", "double", "uint8", "int16");
  private static final int MAX_DEPTH = 3;

  private final Random random;
  private final int minor;

  private RandomSchemas(long seed, String version) {
    this.random = RandomRows.scrambled(seed);
    this.minor = VERSIONS.indexOf(version);
  }

  /** One to four columns, named {@code c0}, {@code c1} and so on. */
  public static Schema of(long seed, String version) {
    RandomSchemas schemas = new RandomSchemas(seed, version);
    return Schemas.parse(
        IntStream.range(0, 1 + schemas.random.nextInt(4))
            .mapToObj(i -> "c" + i + " " + schemas.column())
            .collect(joining(", ")));
  }

  /** Every scalar type and every kind of nesting, as types for {@link Schemas#parse}. */
  public static List<String> everyType(String version) {
    List<String> types = new ArrayList<>(FIXED_TYPES);
    types.addAll(VARIABLE_TYPES);
    types.addAll(
        List.of(
            "null",
            "json",
            "dict(int8)<string>",
            "dict(uint16)<binary>",
            "dict(int32)<int64>",
            "list<int32>",
            "list<string>",
            "large_list<double>",
            "list<list<bool>>",
            "list<fixed_list(3)<float>>",
            "list<struct<a int16, b list<string>>>",
            "fixed_list(4)<float>",
            "fixed_list(128)<half>",
            "fixed_list(5)<bool>",
            "struct<a int32, b struct<c string, d double not null>>",
            "struct<a int64 not null, b float not null> not null {packed=true}"));
    if (version.compareTo("2.2") >= 0) {
      types.add("map<string, int64>");
      types.add("map<int32, list<string>>");
      types.add("struct<a int32 not null, b string not null> not null {packed=true}");
    }
    return types;
  }

  /** A schema with one column for each of {@link #everyType}. */
  public static Schema ofEveryType(String version) {
    List<String> types = everyType(version);
    return Schemas.parse(
        IntStream.range(0, types.size())
            .mapToObj(i -> "c" + i + " " + types.get(i))
            .collect(joining(", ")));
  }

  /** Some types the references handle only at the top level. */
  private String column() {
    return switch (random.nextInt(24)) {
      case 0 -> "null";
      case 1 -> "json";
      case 2, 3 ->
          "dict(%s)<%s>"
              .formatted(
                  pick("int8", "uint8", "int16", "uint16", "int32", "uint32", "int64"),
                  pick("string", "string", "binary", "large_string", "int64", "double"));
      case 4 -> packedStruct();
      default -> field(0);
    };
  }

  private String packedStruct() {
    return IntStream.range(0, 1 + random.nextInt(3))
        .mapToObj(
            i ->
                "f%d %s not null"
                    .formatted(
                        i,
                        minor >= 2 && random.nextInt(3) == 0
                            ? pick(VARIABLE_TYPES)
                            : pick("int8", "int32", "uint64", "float", "double", "date32")))
        .collect(joining(", ", "struct<", "> not null {packed=true}"));
  }

  private String field(int depth) {
    String nullability = random.nextInt(5) == 0 ? " not null" : "";
    return switch (random.nextInt(depth < MAX_DEPTH ? 16 : 10)) {
      case 0, 1, 2 -> pick(COMMON_TYPES) + nullability + hints(false);
      case 3, 4, 5 -> pick(FIXED_TYPES) + nullability + hints(false);
      case 6, 7, 8 -> pick(VARIABLE_TYPES) + nullability + hints(true);
      case 9 ->
          "fixed_list(%s)<%s>%s"
              .formatted(pick("1", "3", "8", "70"), pick(COMMON_TYPES), nullability + hints(false));
      case 10, 11 -> "list<" + field(depth + 1) + ">" + nullability;
      case 12 ->
          minor >= 2 && random.nextBoolean()
              ? "map<%s, %s>%s".formatted(pick("string", "int32"), field(depth + 1), nullability)
              : "large_list<" + field(depth + 1) + ">" + nullability;
      default ->
          IntStream.range(0, 1 + random.nextInt(3))
              .mapToObj(i -> "f" + i + " " + field(depth + 1))
              .collect(joining(", ", "struct<", ">" + nullability));
    };
  }

  private String hints(boolean variable) {
    List<String> hints = new ArrayList<>();
    if (random.nextInt(3) == 0) {
      // FSST on large strings in 2.0 hits an assertion in the references.
      String codec = pick("zstd", "lz4", "none", variable && minor >= 1 ? "fsst" : "zstd");
      hints.add("compression=" + codec);
      if (codec.equals("zstd") && random.nextBoolean()) {
        hints.add("compression-level=" + pick("1", "3", "9"));
      }
    }
    if (minor >= 1 && random.nextInt(8) == 0) {
      hints.add("structural-encoding=" + pick("miniblock", "fullzip"));
    }
    if (minor >= 1 && random.nextInt(8) == 0) {
      hints.add(
          variable
              ? "dict-divisor=" + pick("2", "1000")
              : pick("bss=on", "bss=off", "bss=auto", "rle-threshold=0.0", "rle-threshold=1.0"));
    }
    return hints.isEmpty() ? "" : " {" + String.join(",", hints) + "}";
  }

  private String pick(String... choices) {
    return pick(List.of(choices));
  }

  private String pick(List<String> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
