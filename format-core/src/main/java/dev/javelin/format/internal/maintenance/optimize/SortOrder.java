package dev.javelin.format.internal.maintenance.optimize;

import dev.javelin.format.error.InvalidOptionException;
import dev.javelin.format.internal.column.Batch;
import dev.javelin.format.internal.column.BinaryColumn;
import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.column.FixedColumn;
import dev.javelin.format.internal.expr.FieldPath;
import dev.javelin.format.internal.expr.Keys;
import dev.javelin.format.internal.layout.ClusterKey;
import dev.javelin.format.internal.layout.OrderMark;
import dev.javelin.format.internal.layout.Partition;
import dev.javelin.format.internal.layout.PartitionSpec;
import dev.javelin.format.internal.layout.RowPartitions;
import dev.javelin.format.internal.manifest.DataFile;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.LogicalType;
import dev.javelin.format.internal.schema.Schema;
import java.io.ByteArrayOutputStream;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The order that {@code sort_by} or a clustering asks for. As in Spark, nulls are below every
 * value.
 *
 * @param clusters whether rows are first dealt to {@link Cells}, in which all terms count alike
 */
record SortOrder(List<Term> terms, boolean clusters) implements Serializable {
  private static final Pattern TERM = Pattern.compile("(?:`[^`]*`|[^,`])+");
  private static final Pattern DIRECTION = Pattern.compile("(?is)(.+?)\\s+(asc|desc)");

  static final SortOrder NONE = new SortOrder(List.of(), false);

  record Term(int fieldId, boolean descending) implements Serializable {}

  static SortOrder of(ClusterKey key) {
    return new SortOrder(
        key.parts().stream().map(part -> new Term(part.fieldId(), false)).toList(), true);
  }

  /** Reads text such as {@code day, user.id DESC}. */
  static SortOrder parse(String text, Schema table) {
    List<Term> terms = new ArrayList<>();
    for (Matcher found = TERM.matcher(text); found.find(); ) {
      Matcher direction = DIRECTION.matcher(found.group().strip());
      boolean directed = direction.matches();
      Field field = table.resolve(directed ? direction.group(1) : found.group().strip());
      ClusterKey.requireOrdered(table, field, "sort");
      terms.add(new Term(field.id(), directed && direction.group(2).equalsIgnoreCase("desc")));
    }
    if (terms.isEmpty()) {
      throw new InvalidOptionException(
          "sort_by",
          "Bad value '" + text + "' for sort_by: it must name columns, as in 'day, id DESC'.");
    }
    return new SortOrder(terms, false);
  }

  Set<Integer> fieldIds() {
    return terms.stream().map(Term::fieldId).collect(Collectors.toSet());
  }

  /** What a scan must read to make the keys. */
  Schema columns(Schema table) {
    return table.select(id -> terms.stream().anyMatch(term -> term.fieldId() == id));
  }

  String mark() {
    return clusters
        ? OrderMark.ofClustering(terms.stream().map(Term::fieldId).toList())
        : OrderMark.ofSort(
            terms.stream()
                .map(term -> term.fieldId() + (term.descending() ? "-" : "+"))
                .collect(Collectors.joining()));
  }

  /** Whether the fragment was written in this order, and its keys have not changed since. */
  boolean wrote(Fragment fragment) {
    return fragment.files().stream().anyMatch(file -> file.path().contains(mark()))
        && fragment.allFiles().stream()
            .filter(file -> terms.stream().anyMatch(term -> file.holds(term.fieldId())))
            .allMatch(file -> file.path().contains(mark()));
  }

  /** Tells apart the runs that {@link #wrote} fragments. */
  String runOf(Fragment fragment) {
    String path =
        fragment.files().stream()
            .map(DataFile::path)
            .filter(each -> each.contains(mark()))
            .findFirst()
            .orElseThrow();
    return path.substring(path.indexOf(mark()));
  }

  /** Cuts a key that has an address and no partition into its terms and that address. */
  static byte[][] partsOf(byte[] key, int ascendingTerms) {
    byte[][] parts = new byte[ascendingTerms + 1][];
    int start = 0;
    for (int t = 0; t < ascendingTerms; t++) {
      int end = start + 1;
      if (key[start] != 0) {
        while (key[end] != 0 || key[end + 1] != 0) {
          end++;
        }
        end += 2;
      }
      parts[t] = Arrays.copyOfRange(key, start, end);
      start = end;
    }
    parts[ascendingTerms] = Arrays.copyOfRange(key, start, key.length);
    return parts;
  }

  /**
   * Appends, for each row, bytes that compare as the rows do. Each term is a null flag and its key,
   * with zeros escaped and two zeros at the end, inverted if it descends. The row's address
   * follows, so that equal rows keep their order and no two keys are equal.
   *
   * @param spec its fields come before the terms
   * @param addresses null leaves them out
   */
  void appendKeys(
      Batch batch, PartitionSpec spec, @Nullable FixedColumn addresses, BinaryColumn out) {
    Partition[] partitions = new RowPartitions(spec, batch.schema()).of(batch);
    int count = batch.rowCount();
    Column[] columns = new Column[terms.size()];
    LogicalType[] types = new LogicalType[columns.length];
    boolean[][] nulls = new boolean[columns.length][count];
    for (int t = 0; t < columns.length; t++) {
      FieldPath path = FieldPath.of(batch.schema(), terms.get(t).fieldId());
      columns[t] = path.column(batch);
      types[t] = batch.schema().byId(terms.get(t).fieldId()).orElseThrow().type();
      path.findNulls(batch, 0, count, nulls[t]);
    }
    ByteArrayOutputStream key = new ByteArrayOutputStream();
    for (int row = 0; row < count; row++, key.reset()) {
      for (int i = 0; i < spec.fields().size(); i++) {
        byte[] result = partitions[row].key(i);
        key.writeBytes(result == null ? new byte[1] : escaped(result));
      }
      for (int t = 0; t < columns.length; t++) {
        byte[] part = nulls[t][row] ? new byte[1] : escaped(Keys.of(types[t], columns[t], row));
        for (int i = 0; terms.get(t).descending() && i < part.length; i++) {
          part[i] ^= -1;
        }
        key.writeBytes(part);
      }
      if (addresses != null) {
        key.writeBytes(Keys.ofRank(addresses.getLong(row)));
      }
      out.appendValue(key.toByteArray());
    }
  }

  private static byte[] escaped(byte[] key) {
    int zeros = 0;
    for (byte b : key) {
      zeros += b == 0 ? 1 : 0;
    }
    byte[] out = new byte[1 + key.length + zeros + 2];
    int at = 0;
    out[at++] = 1;
    for (byte b : key) {
      out[at++] = b;
      if (b == 0) {
        out[at++] = 1;
      }
    }
    return out;
  }
}
