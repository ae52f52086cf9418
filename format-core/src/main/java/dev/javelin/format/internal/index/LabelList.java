package dev.javelin.format.internal.index;

import dev.javelin.format.internal.column.BinaryColumn;
import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.column.Columns;
import dev.javelin.format.internal.column.FixedColumn;
import dev.javelin.format.internal.column.ListColumn;
import dev.javelin.format.internal.expr.Keys;
import dev.javelin.format.internal.expr.Predicate.HasItem;
import dev.javelin.format.internal.expr.Predicate.Leaf;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Kind;
import dev.javelin.format.internal.schema.LogicalType;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The label list: a {@link BitmapIndex} of the items of lists. From version 1 the metadata names,
 * under {@code lance:label_list_nulls}, a buffer with the {@link RowSet} of the null lists.
 */
record LabelList() implements PostingKind {
  private static final String NULL_LISTS = "lance:label_list_nulls";
  private static final int BYTES_A_LABEL = 400;

  @Override
  public String name() {
    return "labellist";
  }

  @Override
  public List<String> types() {
    return List.of("label_list");
  }

  @Override
  public String fileName() {
    return BitmapIndex.FILE;
  }

  @Override
  public IndexBuilder.Details details() {
    return new IndexBuilder.Details("/lance.table.LabelListIndexDetails", new byte[0], 1);
  }

  @Override
  public Optional<String> refusal(Field field) {
    if (field.kind() != Kind.LIST && field.kind() != Kind.LARGE_LIST) {
      return Optional.of(
          "a label list takes a list of varying length, not %s.".formatted(field.type()));
    }
    Field item = field.child(0);
    return item.isBlob() || !Keys.isOrdered(item.type()) || item.type().dictionaryKey() != null
        ? Optional.of(
            "a label list takes items that are numbers, times, booleans, strings or binaries, not %s."
                .formatted(item.isBlob() ? "blobs" : item.type()))
        : Optional.empty();
  }

  @Override
  public boolean claims(Leaf test) {
    return test instanceof HasItem has ? !has.negated() : PostingKind.isNullTest(test);
  }

  @Override
  public boolean isTrusted() {
    return true;
  }

  @Override
  public Field keys(Field indexed) {
    return Field.of(BitmapIndex.KEYS, indexed.child(0).type());
  }

  @Override
  public Field sets() {
    return Field.of(BitmapIndex.BITMAPS, LogicalType.of(Kind.BINARY));
  }

  /** Lance's update of a version 0 file records only the null lists that it adds. */
  @Override
  public @Nullable RowSet search(IndexFile file, Segment segment, Leaf test, long budget) {
    if (test instanceof HasItem has) {
      return new BitmapIndex(file, keys(segment.field()).type()).search(has.itemTest(), budget);
    }
    return Segment.isOurs(file) ? nullLists(file) : null;
  }

  private static RowSet nullLists(IndexFile file) {
    RowSet ids = new RowSet();
    if (file.metadata(NULL_LISTS) != null) {
      BinaryColumn stored = new BinaryColumn();
      stored.appendValue(file.buffer(NULL_LISTS));
      ids.addStored(stored, 0);
    }
    return ids;
  }

  @Override
  public void read(IndexFile file, Field indexed, Sink sink) {
    IndexFile.Cursor labels = file.scan(file.column(keys(indexed)), file.column(sets()));
    while (labels.next()) {
      for (int row = 0; row < labels.batch().rowCount(); row++) {
        RowSet ids = RowSet.ofStored((BinaryColumn) labels.batch().column(1), row);
        sink.add(labels.batch().column(0), row, ids);
      }
    }
    sink.addNullRows(nullLists(file));
  }

  @Override
  public Output output(IndexFileWriter file) {
    return new Output() {
      private final BinaryColumn nullLists = new BinaryColumn();
      private long labels;

      @Override
      public void addNullRows(RowSet ids) {
        ids.store(nullLists);
      }

      @Override
      public void add(Column keys, int row, RowSet ids) {
        BitmapWriter.writeRow(file, keys, row, ids);
        labels++;
      }

      @Override
      public void finish() {
        file.putMetadata(NULL_LISTS, file.addBuffer(nullLists.get(0)));
        BitmapWriter.recordKeys(file, labels);
      }
    };
  }

  @Override
  public Inverter inverter(Field indexed, boolean certain) {
    Column labels = Columns.create(keys(indexed));
    // In the order of the labels, with a null for null items.
    Map<@Nullable ByteBuffer, RowSet> sets = new LinkedHashMap<>();
    return new Inverter() {
      @Override
      public long add(Column values, int row, long id) {
        ListColumn lists = (ListColumn) values;
        Column items = lists.items();
        long bytes = 0;
        for (int item = lists.start(row); item < lists.start(row) + lists.length(row); item++) {
          ByteBuffer label = items.isNull(item) ? null : ByteBuffer.wrap(bytesOf(items, item));
          RowSet ids = sets.get(label);
          if (ids == null) {
            ids = new RowSet();
            sets.put(label, ids);
            labels.append(items, item, 1);
            bytes += BYTES_A_LABEL + 2 * items.byteSize(item, 1);
          }
          bytes += ids.addCounting(id);
        }
        return bytes;
      }

      @Override
      public void drain(Sink sink) {
        int row = 0;
        for (RowSet ids : sets.values()) {
          sink.add(labels, row++, ids);
        }
        sets.clear();
        labels.clear();
      }
    };
  }

  /** A value as it is stored. */
  static byte[] bytesOf(Column values, int row) {
    return values instanceof FixedColumn fixed
        ? Arrays.copyOfRange(fixed.data(), row * fixed.width(), (row + 1) * fixed.width())
        : ((BinaryColumn) values).get(row);
  }
}
