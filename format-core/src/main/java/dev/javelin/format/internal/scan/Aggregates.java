package dev.javelin.format.internal.scan;

import dev.javelin.format.internal.column.BatchSource;
import dev.javelin.format.internal.file.ReadSettings;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Kind;
import dev.javelin.format.internal.schema.LogicalType;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.internal.util.Wire;
import dev.javelin.format.storage.ObjectStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Reduces a task's matching rows to one row of counts, minimums and maximums. */
public record Aggregates(List<Part> parts) implements Reduction {
  /** All but the first pass over nulls. Of equal values, as -0.0 and 0.0 are, the first wins. */
  public enum Function {
    COUNT_ROWS,
    COUNT,
    MIN,
    MAX
  }

  /** A count of rows ignores {@code fieldId}. */
  public record Part(Function function, int fieldId) {
    boolean isCount() {
      return function == Function.COUNT_ROWS || function == Function.COUNT;
    }
  }

  /** The fields of the one row, for a scan of these columns. */
  public Schema resultSchema(Schema columns) {
    List<Field> fields = new ArrayList<>();
    for (Part part : parts) {
      LogicalType count = LogicalType.of(Kind.INT64);
      Field source = part.isCount() ? null : columns.byId(part.fieldId()).orElseThrow();
      fields.add(
          new Field(
              fields.size(),
              "aggregate_" + fields.size(),
              source == null ? count : source.type(),
              source != null,
              source == null ? Map.of() : source.metadata(),
              List.of()));
    }
    return new Schema(fields);
  }

  @Override
  public BatchSource open(
      ObjectStore store, ScanTask task, ReadSettings settings, ScanCounters counters) {
    return new AggregateReader(
        this, store, task, Reduction.forSeveralPasses(settings, task.spec()), counters);
  }

  @Override
  public byte[] toBytes() {
    return new Wire.Writer()
        .putFlag(false)
        .putList(parts, (out, part) -> out.putText(part.function().name()).putInt(part.fieldId()))
        .toBytes();
  }

  static Aggregates read(Wire.Reader in) {
    return new Aggregates(
        in.getList(from -> new Part(Function.valueOf(from.getText()), from.getInt())));
  }
}
