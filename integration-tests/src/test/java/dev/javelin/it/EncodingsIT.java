package dev.javelin.it;

import static dev.javelin.format.testing.Rows.assertSameRows;
import static dev.javelin.format.testing.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;

import dev.javelin.format.testing.PageEncodings;
import dev.javelin.format.testing.RandomRows;
import dev.javelin.format.testing.ReferenceTable;
import dev.javelin.format.testing.Rows;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Each encoding is really chosen by each writer, and the other side reads its values. */
class EncodingsIT {
  private static final int ROWS = 6000;
  private static final long[] POSITIONS = {5999, 0, 1023, 1024, 4095, 4096, 17, 17};
  private static final String OLD = "2.0";
  private static final String NEW = "2.1 2.2";

  @TempDir Path folder;

  private record Case(String version, String encodings, String type, IntFunction<Object> value) {
    Rows rows() {
      return Rows.generate("c " + type, ROWS, i -> Collections.singletonList(value.apply(i)));
    }

    List<String> names() {
      return List.of(encodings.split(" "));
    }

    @Override
    public String toString() {
      return version + " " + encodings + ": " + type;
    }
  }

  static Stream<Case> cases() {
    return Stream.of(
            in(NEW, "mini_block flat", "int64", i -> noise(i)),
            in(NEW, "mini_block def", "double", i -> i % 7 == 0 ? null : real(i)),
            in(NEW, "mini_block variable", "binary {compression=none}", i -> bytes(i, i % 9 + 4)),
            in(NEW, "mini_block bitpacked", "uint8", i -> noise(i) & 7),
            in(NEW, "mini_block bitpacked", "int16", i -> noise(i) & 0x7ff),
            in(NEW, "mini_block bitpacked", "int32", i -> noise(i) & 0xfffff),
            in(NEW, "mini_block bitpacked", "int64", i -> noise(i) >>> 25),
            in(NEW, "mini_block rle", "int32", i -> (int) noise(i / 200)),
            in(NEW, "mini_block rle", "float", i -> real(i / 700)),
            in(NEW, "mini_block dictionary", "string", i -> sentence((int) (noise(i) & 15), 4)),
            in("2.2", "mini_block dictionary", "int64", i -> noise((int) (noise(i) & 63))),
            in(NEW, "mini_block fsst", "string", i -> sentence(i, 8)),
            in(NEW, "mini_block fsst", "large_string {compression=fsst}", i -> sentence(i, 8)),
            in(NEW, "byte_stream_split zstd", "float {bss=on,compression=zstd}", i -> 9 + real(i)),
            in(NEW, "byte_stream_split lz4", "double {bss=on,compression=lz4}", i -> i / 8.0),
            in(NEW, "mini_block zstd", "string {compression=zstd}", i -> sentence(i, 8)),
            in(NEW, "mini_block lz4", "string {compression=lz4}", i -> sentence(i, 8)),
            in(NEW, "mini_block rep def", "list<list<int32>>", EncodingsIT::nested),
            in(NEW, "mini_block fixed_list", "fixed_list(2)<float>", i -> row(real(i), i)),
            in(NEW, "mini_block packed", packed("float"), i -> row(noise(i), real(i))),
            in("2.2", "full_zip packed", packed("string"), i -> row(noise(i), sentence(i, 2))),
            in("2.2", "full_zip packed", packed("fixed_list(2)<int16>"), i -> row(i, row(i, -i))),
            in(NEW, "full_zip flat", "fixed_binary(300)", i -> bytes(i, 300)),
            in(NEW, "full_zip flat", "int64 {structural-encoding=fullzip}", i -> noise(i)),
            in(NEW, "full_zip fixed_list def", "fixed_list(96)<float>", EncodingsIT::embedding),
            in(NEW, "full_zip variable", "binary {compression=none}", i -> bytes(i, 400 + i % 50)),
            in(NEW, "full_zip fsst", "string {compression=fsst}", i -> sentence(i, 70)),
            in(NEW, "full_zip zstd", "string {compression=zstd}", i -> sentence(i, 70)),
            in(
                NEW,
                "full_zip rep def",
                "list<binary>",
                i -> i % 5 == 0 ? null : i % 5 == 1 ? row() : row(bytes(i, 300), null)),
            in(NEW, "constant", "int32", i -> null),
            in(NEW, "constant", "list<string>", i -> i % 2 == 0 ? null : row()),
            in("2.2", "constant", "int64", i -> 42),
            in("2.2", "constant", "string", i -> "same"),
            in(OLD, "flat", "int64", i -> noise(i)),
            in(OLD, "some_nulls flat", "double", i -> i % 7 == 0 ? null : real(i)),
            in(OLD, "all_nulls", "int32", i -> null),
            in(OLD, "variable", "string", i -> sentence(i, 8)),
            in(OLD, "variable zstd", "string {compression=zstd}", i -> sentence(i, 8)),
            in(OLD, "variable lz4", "string {compression=lz4}", i -> sentence(i, 8)),
            in(OLD, "dictionary", "string", i -> sentence((int) (noise(i) & 15), 4)),
            in(OLD, "list", "list<list<int32>>", EncodingsIT::nested),
            in(OLD, "fixed_list", "fixed_list(96)<float>", EncodingsIT::embedding),
            in(OLD, "packed", packed("float"), i -> row(noise(i), real(i))))
        .flatMap(cases -> cases);
  }

  /** Lance 7 reads these, but puts zstd in their place when it writes. */
  static Stream<Case> onlyFromJavelin() {
    return in(NEW, "full_zip lz4", "string {compression=lz4}", i -> sentence(i, 70));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("cases")
  void javelinReadsWhatTheReferenceEncoded(Case encoded) {
    Rows rows = encoded.rows();
    ReferenceTable.at(folder).create(encoded.version, rows);

    assertThat(PageEncodings.of(folder)).containsAll(encoded.names());
    assertSameRows(JavelinTable.at(folder).scan(), rows);
    assertSameRows(JavelinTable.at(folder).take(POSITIONS), rows.take(POSITIONS));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource({"cases", "onlyFromJavelin"})
  void theReferenceReadsWhatJavelinEncoded(Case encoded) {
    Rows rows = encoded.rows();
    JavelinTable.at(folder).create(encoded.version, rows);

    assertThat(PageEncodings.of(folder)).containsAll(encoded.names());
    assertSameRows(ReferenceTable.at(folder).scan(), rows);
    assertSameRows(ReferenceTable.at(folder).take(POSITIONS), rows.take(POSITIONS));
  }

  private static Stream<Case> in(
      String versions, String encodings, String type, IntFunction<Object> value) {
    return Stream.of(versions.split(" ")).map(v -> new Case(v, encodings, type, value));
  }

  private static String packed(String second) {
    return "struct<a int64 not null, b " + second + " not null> not null {packed=true}";
  }

  private static long noise(int i) {
    return RandomRows.scrambled(i).nextLong();
  }

  private static double real(int i) {
    return RandomRows.scrambled(i).nextDouble();
  }

  private static byte[] bytes(int i, int length) {
    byte[] bytes = new byte[length];
    RandomRows.scrambled(i).nextBytes(bytes);
    return bytes;
  }

  private static String sentence(int i, int words) {
    List<String> vocabulary = List.of("quiet ", "foxes ", "wake ", "slyly ", "above ", "idle ");
    Random random = RandomRows.scrambled(i);
    return random.ints(words, 0, 6).mapToObj(vocabulary::get).reduce("", String::concat) + i;
  }

  private static Object nested(int i) {
    return i % 5 == 0 ? null : i % 5 == 1 ? row() : row(row(i, null), null, row(), row(-i));
  }

  private static Object embedding(int i) {
    return i % 11 == 0 ? null : RandomRows.scrambled(i).doubles(96).boxed().toList();
  }
}
