package dev.javelin.it.released;

import static dev.javelin.format.testing.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;

import dev.javelin.format.testing.Bytes;
import dev.javelin.format.testing.Rows;
import dev.javelin.format.testing.Schemas;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Three values of every Arrow type, in each file version that has it. */
final class TypeSamples {
  private TypeSamples() {}

  static List<Sample> all() {
    return Stream.of("2.0", "2.1", "2.2").map(TypeSamples::types).toList();
  }

  private static Sample types(String version) {
    Columns columns = new Columns();
    addNumbers(columns);
    addTimes(columns);
    addText(columns);
    addNested(columns, version);
    Rows rows = columns.rows(3);
    return History.of("types-" + version, Map.of("file_format_version", version), rows)
        .sample(
            table -> {
              assertThat(table.latest().fileFormatVersion()).isEqualTo(version);
              assertThat(Schemas.describe(Rows.read(table.latest().scan()::toArrow).schema()))
                  .isEqualTo(Schemas.describe(rows.schema()));
            });
  }

  private static void addNumbers(Columns columns) {
    columns.addValues("null", null, null, null);
    columns.addValues("bool", true, null, false);
    for (int bits = 8; bits <= 64; bits *= 2) {
      long least = -1L << (bits - 1);
      columns.addValues("int" + bits, least, null, ~least);
      columns.addValues("uint" + bits + " not null", 0, 1, -1L >>> (64 - bits));
    }
    columns.addValues("half", -1.5, null, 65504);
    columns.addValues("float", -0.0, null, Float.NaN);
    columns.addValues("double", Double.MIN_VALUE, null, Double.NEGATIVE_INFINITY);
    columns.addValues("decimal(9,2)", "-1234567.89", null, "0.01");
    columns.addValues("decimal(38,10)", "9".repeat(28) + ".0123456789", null, "-1");
    columns.addValues("decimal256(60,5)", "-" + "9".repeat(55) + ".12345", null, "1");
  }

  private static void addTimes(Columns columns) {
    columns.addValues("date32", -719_162, null, 20_000);
    columns.addValues("date64", -86_400_000, null, 1_728_000_000_000L);
    for (String unit : List.of("s", "ms", "us", "ns")) {
      columns.addValues("time_" + unit, 0, null, 86_399);
      columns.addValues("timestamp_" + unit, -1, null, 1_700_000_001);
      columns.addValues("duration_" + unit, -7, null, 5_000_000_001L);
    }
    for (String zone : List.of("UTC", "Europe/Paris", "+05:30")) {
      columns.addValues("timestamp_us(" + zone + ")", -1, null, 1_700_000_000_000_001L);
    }
  }

  private static void addText(Columns columns) {
    columns.addValues("string {app:note=kept}", "", null, "żółw 🐢");
    columns.addValues("large_string", "a\r\nb", null, "");
    columns.addValues("binary", Bytes.hex("00ff0d0a"), null, Bytes.hex(""));
    columns.addValues("large_binary", Bytes.hex(""), null, Bytes.hex("80"));
    columns.addValues("fixed_binary(3)", Bytes.hex("010203"), null, Bytes.hex("fffefd"));
    columns.addValues("json", "{\"a\":[1,-2.5,true,null],\"b\":\"x\"}", null, "[]");
    columns.addValues("dict(int8)<string>", "red", null, "blue");
    columns.addValues("dict(uint16)<binary>", Bytes.hex("01"), null, Bytes.hex("01"));
    columns.addValues("dict(int32)<int64>", 1L << 40, null, -5);
  }

  private static void addNested(Columns columns, String version) {
    columns.addValues("list<int32>", row(1, null, 3), null, row());
    columns.addValues("large_list<string>", row(), null, row("a", null, ""));
    columns.addValues("list<list<bool>>", row(row(true, null), null, row()), null, row());
    columns.addValues("list<fixed_list(2)<float>>", row(row(1, 2), null), null, row());
    columns.addValues("list<struct<a int16, b list<string>>>", row(row(1, row("x"))), null, row());
    columns.addValues("fixed_list(2)<half>", row(0.5, -2), null, row(1, null));
    columns.addValues("fixed_list(3)<bool>", row(true, false, true), null, row(false, false, true));
    columns.addValues(
        "fixed_list(1)<fixed_binary(2) {ARROW:extension:metadata=,ARROW:extension:name=lance.bfloat16}>",
        row(Bytes.hex("803f")),
        null,
        row(Bytes.hex("00c0")));
    columns.addValues(
        "struct<a int32, b struct<c string>>",
        row(1, row("x")),
        version.equals("2.0") ? row(2, row("")) : null,
        row(null, row((Object) null)));
    columns.addValues(
        "struct<a int64 not null, b float not null> not null {packed=true}",
        row(1, 0.5),
        row(-2, 1.5),
        row(3, 2.5));
    if (version.equals("2.2")) {
      columns.addValues("map<string, int64>", row(row("k", 1), row("l", null)), null, row());
      columns.addValues(
          "fixed_list(2)<struct<a int8>>", row(row(1), null), null, row(row(2), row(3)));
      columns.addValues(
          "struct<a int32 not null, b string not null> not null {packed=true}",
          row(1, "one"),
          row(2, ""),
          row(3, "three"));
    }
  }
}
