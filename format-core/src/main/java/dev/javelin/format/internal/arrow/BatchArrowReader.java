package dev.javelin.format.internal.arrow;

import dev.javelin.format.error.UnsupportedFeatureException;
import dev.javelin.format.internal.column.Batch;
import dev.javelin.format.internal.column.BatchSource;
import dev.javelin.format.internal.column.BinaryColumn;
import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.column.FixedListColumn;
import dev.javelin.format.internal.column.ListColumn;
import dev.javelin.format.internal.column.NullColumn;
import dev.javelin.format.internal.column.StructColumn;
import dev.javelin.format.internal.encoding.JsonColumns;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Kind;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * Gives the batches of a source to Arrow, copying each buffer once. Dictionaries may change from
 * batch to batch, and a batch is cut where it has more distinct values than a key type can number.
 */
public final class BatchArrowReader extends ArrowReader {
  private final BatchSource source;
  private final Schema schema;
  private final Map<Long, DictionaryExporter> dictionaryExporters = new HashMap<>();
  private int position;
  private int rowsInBatch;

  /** Falls when keys overflow and recovers gradually, so that few attempts are wasted. */
  private long rowLimit = Integer.MAX_VALUE;

  private String overflowed = "";
  private long bytesLoaded;
  private boolean closed;

  /** Takes over the source: it is closed with this reader, or at once if it cannot be read. */
  public BatchArrowReader(BatchSource source, BufferAllocator allocator) {
    super(allocator);
    this.source = source;
    try {
      schema = ArrowSchemas.toArrow(source.schema());
    } catch (RuntimeException e) {
      source.close();
      throw e;
    }
  }

  @Override
  public boolean loadNextBatch() throws IOException {
    if (closed) {
      throw new IllegalStateException("The reader is closed.");
    }
    prepareLoadNextBatch();
    if (position == rowsInBatch) {
      if (!source.next()) {
        return false;
      }
      position = 0;
      rowsInBatch = source.batch().rowCount();
    }
    VectorSchemaRoot root = getVectorSchemaRoot();
    Batch batch = source.batch();
    List<Field> fields = source.schema().fields();
    int count = (int) Math.min(rowLimit, rowsInBatch - position);
    while (!loadAll(fields, batch.columns(), position, count, root.getFieldVectors())) {
      if (count == 1) {
        throw new UnsupportedFeatureException(
            "One row of '%s' has more distinct values than its dictionary's keys can number."
                .formatted(overflowed));
      }
      count /= 2;
      rowLimit = count;
    }
    rowLimit = Math.min(Integer.MAX_VALUE, rowLimit + rowLimit / 4 + 1);
    position += count;
    root.setRowCount(count);
    return true;
  }

  /** The size of the Arrow buffers handed out so far, dictionaries aside. */
  @Override
  public long bytesRead() {
    return bytesLoaded;
  }

  @Override
  protected Schema readSchema() {
    return schema;
  }

  @Override
  protected void closeReadSource() {
    if (!closed) {
      closed = true;
      source.close();
    }
  }

  private boolean loadAll(
      List<Field> fields, List<Column> columns, int from, int count, List<FieldVector> vectors) {
    for (int i = 0; i < fields.size(); i++) {
      if (!load(fields.get(i), columns.get(i), from, count, vectors.get(i))) {
        return false;
      }
    }
    return true;
  }

  /** False if the rows have too many distinct values for some dictionary. */
  private boolean load(Field field, Column column, int from, int count, FieldVector given) {
    FieldVector vector = ArrowTypes.storage(given);
    if (column instanceof NullColumn) {
      vector.setValueCount(count);
      return true;
    }
    try (VectorLoad load = new VectorLoad(vector, count)) {
      load.addValidity(column, from);
      if (field.type().dictionaryKey() != null) {
        DictionaryExporter exporter = exporterOf(vector);
        if (!exporter.export(column, from, count)) {
          overflowed = field.name();
          return false;
        }
        load.addValues(exporter.keys(), 0);
      } else if (field.kind() == Kind.JSON) {
        BinaryColumn jsonb = new BinaryColumn();
        BinaryColumn text = new BinaryColumn();
        jsonb.append(column, from, count);
        JsonColumns.toText(jsonb, text);
        load.addValues(text, 0);
      } else if (column instanceof ListColumn list) {
        load.addOffsets(list.offsets(), from, field.kind().isLarge());
      } else if (!(column instanceof StructColumn || column instanceof FixedListColumn)) {
        load.addValues(column, from);
      }
      bytesLoaded += load.finish();
    }
    return loadChildren(field, column, from, count, vector.getChildrenFromFields());
  }

  private boolean loadChildren(
      Field field, Column column, int from, int count, List<FieldVector> vectors) {
    List<Field> children = ArrowSchemas.childrenOf(field);
    if (column instanceof ListColumn list) {
      int first = list.start(from);
      int items = list.start(from + count) - first;
      return loadAll(children, List.of(list.items()), first, items, vectors);
    }
    if (column instanceof FixedListColumn list) {
      int size = list.dimension();
      return loadAll(children, List.of(list.items()), from * size, count * size, vectors);
    }
    return !(column instanceof StructColumn struct)
        || loadAll(children, struct.children(), from, count, vectors);
  }

  private DictionaryExporter exporterOf(FieldVector keys) {
    return dictionaryExporters.computeIfAbsent(
        keys.getField().getDictionary().getId(), id -> new DictionaryExporter(lookup(id)));
  }
}
