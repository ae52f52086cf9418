package dev.javelin.bench;

import java.io.IOException;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Schema;

/** Batches in hand as a stream. It shares their buffers, and so costs a writer nothing. */
final class Batches extends ArrowReader {
  private final List<VectorSchemaRoot> batches;
  private int next;

  Batches(List<VectorSchemaRoot> batches, BufferAllocator allocator) {
    super(allocator);
    this.batches = batches;
  }

  /** Reads a stream to its end, closes it, and fails unless it had so many rows. */
  static void drain(ArrowReader reader, long expectedRows) throws IOException {
    long rows = 0;
    try (reader) {
      while (reader.loadNextBatch()) {
        rows += reader.getVectorSchemaRoot().getRowCount();
      }
    }
    if (rows != expectedRows) {
      throw new IllegalStateException("Read " + rows + " rows, and expected " + expectedRows);
    }
  }

  @Override
  public boolean loadNextBatch() throws IOException {
    prepareLoadNextBatch();
    if (next == batches.size()) {
      return false;
    }
    loadRecordBatch(new VectorUnloader(batches.get(next++)).getRecordBatch());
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
    return batches.get(0).getSchema();
  }
}
