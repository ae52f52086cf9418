package dev.javelin.format.testing;

import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.util.Float16;
import org.apache.arrow.vector.VectorLoader;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.message.ArrowFieldNode;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * Serves {@link Rows} as Arrow batches, each with dictionaries of its own.
 *
 * <p>Every buffer is a separate allocation, so it is aligned to 16 bytes: Lance 7 crashes the JVM
 * on decimals that are not, as in vectors filled through Arrow's setters.
 */
final class RowsReader extends ArrowReader {
  private final Rows rows;
  private final int batchRows;
  private int position;

  RowsReader(Rows rows, BufferAllocator allocator, int batchRows) {
    super(allocator);
    this.rows = rows;
    this.batchRows = batchRows;
  }

  /** Replaces the root's content; returns the values of each dictionary by id. */
  static Map<Long, List<Object>> load(Rows rows, VectorSchemaRoot root, BufferAllocator allocator) {
    Layout layout = new Layout(allocator);
    List<Field> fields = rows.schema().getFields();
    for (int i = 0; i < fields.size(); i++) {
      int column = i;
      layout.add(fields.get(i), rows.values().stream().map(row -> row.get(column)).toList());
    }
    layout.loadInto(root, rows.size());
    return layout.dictionaries;
  }

  @Override
  public boolean loadNextBatch() throws IOException {
    prepareLoadNextBatch();
    if (position == rows.size()) {
      return false;
    }
    int end = (int) Math.min(rows.size(), (long) position + batchRows);
    load(rows.slice(position, end), getVectorSchemaRoot(), allocator)
        .forEach(
            (id, values) -> {
              VectorSchemaRoot root = VectorSchemaRoot.of(lookup(id).getVector());
              Layout layout = new Layout(allocator);
              layout.add(root.getSchema().getFields().get(0), values);
              layout.loadInto(root, values.size());
            });
    position = end;
    return true;
  }

  @Override
  public long bytesRead() {
    return 0;
  }

  @Override
  protected void closeReadSource() {}

  @Override
  protected Schema readSchema() {
    return rows.schema();
  }

  /** The nodes and buffers of one record batch, in Arrow's depth-first order. */
  private static final class Layout {
    private final BufferAllocator allocator;
    private final List<ArrowFieldNode> nodes = new ArrayList<>();
    private final List<ArrowBuf> buffers = new ArrayList<>();
    private final Map<Long, List<Object>> dictionaries = new HashMap<>();

    Layout(BufferAllocator allocator) {
      this.allocator = allocator;
    }

    void loadInto(VectorSchemaRoot root, int count) {
      try (ArrowRecordBatch batch = new ArrowRecordBatch(count, nodes, buffers)) {
        new VectorLoader(root).load(batch);
      } finally {
        buffers.forEach(ArrowBuf::close);
      }
    }

    void add(Field field, List<Object> values) {
      ArrowType type = field.getType();
      nodes.add(new ArrowFieldNode(values.size(), values.stream().filter(Objects::isNull).count()));
      if (type instanceof ArrowType.Null) {
        return;
      }
      addBits(values, Objects::nonNull);
      if (field.getDictionary() != null) {
        addKeys(field, values);
        return;
      }
      switch (type.getTypeID()) {
        case Bool -> addBits(values, Boolean.TRUE::equals);
        case Utf8, Binary -> addBinaries(values, 4);
        case LargeUtf8, LargeBinary -> addBinaries(values, 8);
        case List, Map -> addLists(field, values, 4);
        case LargeList -> addLists(field, values, 8);
        case FixedSizeList -> add(field.getChildren().get(0), items(withFillers(field, values)));
        case Struct -> {
          List<Object> structs = withFillers(field, values);
          for (int i = 0; i < field.getChildren().size(); i++) {
            int child = i;
            add(
                field.getChildren().get(i),
                structs.stream().map(s -> (Object) ((List<?>) s).get(child)).toList());
          }
        }
        default -> addFixed(values, ArrowValues.width(type));
      }
    }

    private void addKeys(Field field, List<Object> values) {
      Map<Object, Long> keys = new LinkedHashMap<>();
      values.stream()
          .filter(Objects::nonNull)
          .forEach(v -> keys.putIfAbsent(v, (long) keys.size()));
      List<Object> items = new ArrayList<>(keys.keySet());
      // Key 0, which lies under every null, must point at something.
      dictionaries.put(
          field.getDictionary().getId(), items.isEmpty() ? List.of(zero(field)) : items);
      addFixed(
          values.stream().map(v -> (Object) keys.get(v)).toList(),
          ArrowValues.width(field.getDictionary().getIndexType()));
    }

    private void addLists(Field field, List<Object> values, int offsetWidth) {
      addOffsets(values, offsetWidth, list -> ((List<?>) list).size());
      add(field.getChildren().get(0), items(values));
    }

    private void addBinaries(List<Object> values, int offsetWidth) {
      List<Object> binaries =
          values.stream().map(v -> v instanceof String text ? Bytes.utf8(text) : v).toList();
      long size = addOffsets(binaries, offsetWidth, bytes -> ((Bytes) bytes).array().length);
      ArrowBuf data = allocate(size).writerIndex(0);
      binaries.stream().filter(Objects::nonNull).forEach(b -> data.writeBytes(((Bytes) b).array()));
    }

    private long addOffsets(List<Object> values, int width, ToIntFunction<Object> length) {
      List<Object> offsets = new ArrayList<>(List.of(0L));
      long end = 0;
      for (Object value : values) {
        end += value == null ? 0 : length.applyAsInt(value);
        offsets.add(end);
      }
      addFixed(offsets, width);
      return end;
    }

    private void addBits(List<Object> values, Predicate<Object> set) {
      byte[] bits = new byte[(values.size() + 7) / 8];
      for (int i = 0; i < values.size(); i++) {
        bits[i / 8] |= (byte) (set.test(values.get(i)) ? 1 << (i % 8) : 0);
      }
      allocate(bits.length).setBytes(0, bits);
    }

    private void addFixed(List<Object> values, int width) {
      byte[] data = new byte[values.size() * width];
      for (int i = 0; i < values.size(); i++) {
        Object value = values.get(i);
        if (value instanceof Bytes bytes) {
          System.arraycopy(bytes.array(), 0, data, i * width, width);
        } else if (value instanceof BigDecimal decimal) {
          BigInteger unscaled = decimal.unscaledValue();
          for (int b = 0; b < width; b++) {
            data[i * width + b] = unscaled.shiftRight(8 * b).byteValue();
          }
        } else if (value != null) {
          long bits = bits((Number) value, width);
          for (int b = 0; b < width; b++) {
            data[i * width + b] = (byte) (bits >> (8 * b));
          }
        }
      }
      allocate(data.length).setBytes(0, data);
    }

    private ArrowBuf allocate(long size) {
      ArrowBuf buffer = allocator.buffer(Math.max(16, size));
      buffers.add(buffer);
      return buffer.setZero(0, buffer.capacity()).writerIndex(size);
    }

    private static long bits(Number value, int width) {
      if (value instanceof Float number) {
        return width == 2 ? Float16.toFloat16(number) : Float.floatToRawIntBits(number);
      }
      return value instanceof Double number
          ? Double.doubleToRawLongBits(number)
          : value.longValue();
    }

    private static List<Object> items(List<Object> lists) {
      List<Object> items = new ArrayList<>();
      lists.stream().filter(Objects::nonNull).forEach(list -> items.addAll((List<?>) list));
      return items;
    }

    /** The children of a null struct or fixed-size list have slots too. */
    private static List<Object> withFillers(Field field, List<Object> values) {
      Object filler = zero(field);
      return values.stream().map(value -> value == null ? filler : value).toList();
    }

    private static Object filler(Field field) {
      return field.isNullable() ? null : zero(field);
    }

    private static Object zero(Field field) {
      ArrowType type = field.getType();
      return switch (type.getTypeID()) {
        case Bool -> false;
        case Utf8, LargeUtf8 -> Schemas.isJson(field) ? "0" : "";
        case Binary, LargeBinary -> new Bytes(new byte[0]);
        case List, LargeList, Map -> List.of();
        case Struct -> field.getChildren().stream().map(Layout::filler).toList();
        case FixedSizeList ->
            Collections.nCopies(
                ((ArrowType.FixedSizeList) type).getListSize(), filler(field.getChildren().get(0)));
        default -> new Bytes(new byte[ArrowValues.width(type)]);
      };
    }
  }
}
