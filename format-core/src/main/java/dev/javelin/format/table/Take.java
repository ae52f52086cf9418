package dev.javelin.format.table;

import dev.javelin.format.internal.arrow.BatchArrowReader;
import dev.javelin.format.internal.column.BatchSource;
import dev.javelin.format.internal.scan.Projections;
import dev.javelin.format.internal.schema.Schema;
import java.util.List;
import java.util.function.Function;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;

/** A read of chosen rows, in the order asked for. Immutable: {@link #columns} returns a new one. */
public final class Take {
  private final Schema table;
  private final Schema projection;
  private final Function<Schema, BatchSource> rows;

  Take(Schema table, Function<Schema, BatchSource> rows) {
    this(table, table, rows);
  }

  private Take(Schema table, Schema projection, Function<Schema, BatchSource> rows) {
    this.table = table;
    this.projection = projection;
    this.rows = rows;
  }

  /** Reads only these columns, named as for {@link Scan#columns}. */
  public Take columns(String... names) {
    return new Take(table, Projections.of(table, List.of(names)), rows);
  }

  /**
   * Starts the read. The caller closes the reader.
   *
   * @throws dev.javelin.format.error.InvalidInputException if a row does not exist
   */
  public ArrowReader toArrow(BufferAllocator allocator) {
    return new BatchArrowReader(rows.apply(projection), allocator);
  }
}
