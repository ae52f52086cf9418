package dev.javelin.it.model;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.javelin.format.table.Snapshot;
import dev.javelin.it.model.Model.Row;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.hash.Murmur3_x86_32;

/** A table's partitioning, worked out on the model's rows. Spark's Murmur3 is Lance's hash. */
record Layout(List<String> terms) {
  private static final Pattern TERM =
      Pattern.compile("(?:(bucket|truncate)\\((\\d+), )?(\\w+)\\)?");

  static Layout draw(Model model, Random random) {
    List<String> choices = new ArrayList<>(List.of("bucket(3, id)", "truncate(25, id)"));
    for (Column column : model.columns()) {
      if (column.type().isScalar()) {
        choices.add(
            List.of("%s", "bucket(2, %s)", "truncate(2, %s)")
                .get(random.nextInt(3))
                .formatted(column.name()));
      }
    }
    Collections.shuffle(choices, random);
    return new Layout(choices.subList(0, List.of(0, 1, 1, 1, 2, 2).get(random.nextInt(6))));
  }

  boolean reads(String column) {
    return terms.stream().anyMatch(term -> parse(term).group(3).equals(column));
  }

  List<Object> partitionOf(Model model, Row row) {
    List<Object> values = row.values(model.columns());
    List<Object> partition = new ArrayList<>();
    for (String text : terms) {
      Matcher term = parse(text);
      int place = Model.names(model.columns()).indexOf(term.group(3));
      Object value = values.get(place);
      if (value != null && place > 0 && model.columns().get(place - 1).type() == ColumnType.SMALL) {
        value = ((Long) value).intValue();
      }
      int number = term.group(1) == null ? 0 : Integer.parseInt(term.group(2));
      partition.add(
          number == 0
              ? value
              : term.group(1).equals("bucket") ? bucket(value, number) : truncate(value, number));
    }
    return partition;
  }

  void check(Snapshot snapshot, Model model) {
    Map<List<Object>, Long> listed = new HashMap<>();
    snapshot
        .partitions()
        .forEach(each -> listed.put(new ArrayList<>(each.values().values()), each.rows()));
    assertThat(listed)
        .isEqualTo(
            model.rows().values().stream()
                .collect(
                    Collectors.groupingBy(row -> partitionOf(model, row), Collectors.counting())));
  }

  private static Object bucket(Object value, int count) {
    int hash = 0;
    if (value instanceof Long number) {
      hash = Murmur3_x86_32.hashLong(number, 0);
    } else if (value instanceof Integer number) {
      hash = Murmur3_x86_32.hashInt(number, 0);
    } else if (value instanceof String text) {
      byte[] bytes = text.getBytes(UTF_8);
      hash = Murmur3_x86_32.hashUnsafeBytes(bytes, Platform.BYTE_ARRAY_OFFSET, bytes.length, 0);
    }
    return (hash & Integer.MAX_VALUE) % count;
  }

  private static Object truncate(Object value, int width) {
    if (value instanceof String text) {
      return text.substring(
          0, text.offsetByCodePoints(0, Math.min(width, text.codePointCount(0, text.length()))));
    }
    return value == null ? null : Math.floorDiv(((Number) value).longValue(), width) * width;
  }

  private static Matcher parse(String term) {
    Matcher matcher = TERM.matcher(term);
    assertThat(matcher.matches()).as(term).isTrue();
    return matcher;
  }
}
