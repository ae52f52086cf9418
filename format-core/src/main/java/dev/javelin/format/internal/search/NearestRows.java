package dev.javelin.format.internal.search;

import dev.javelin.format.internal.column.Batch;
import dev.javelin.format.internal.column.BatchSource;
import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.column.FixedColumn;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Kind;
import dev.javelin.format.internal.schema.LogicalType;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.internal.search.Neighbors.Neighbor;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** The winners of a search, nearest first: their columns, and then {@link #DISTANCE}. */
public final class NearestRows implements BatchSource {
  static final Field DISTANCE =
      Field.of("_distance", LogicalType.of(Kind.FLOAT32)).withNullable(false);

  private final List<Neighbor> winners;
  private final BatchSource rows;
  private final Schema schema;
  private final FixedColumn distances = new FixedColumn(Float.BYTES);
  private int returned;

  /** {@code take} reads rows by address, in the order given. */
  public NearestRows(Neighbors neighbors, Function<long[], BatchSource> take) {
    winners = neighbors.nearestFirst();
    rows = take.apply(winners.stream().mapToLong(Neighbor::address).toArray());
    schema = withDistance(rows.schema());
  }

  public static Schema withDistance(Schema columns) {
    List<Field> fields = new ArrayList<>(columns.fields());
    fields.add(DISTANCE);
    return columns.withFields(fields);
  }

  @Override
  public Schema schema() {
    return schema;
  }

  @Override
  public boolean next() {
    distances.clear();
    if (!rows.next()) {
      return false;
    }
    for (int i = 0; i < rows.batch().rowCount(); i++) {
      distances.appendLong(Float.floatToIntBits((float) winners.get(returned++).distance()));
    }
    return true;
  }

  @Override
  public Batch batch() {
    List<Column> columns = new ArrayList<>(rows.batch().columns());
    columns.add(distances);
    return new Batch(schema, columns, distances.size());
  }

  @Override
  public void close() {
    rows.close();
  }
}
