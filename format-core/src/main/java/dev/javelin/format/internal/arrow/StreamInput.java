package dev.javelin.format.internal.arrow;

import dev.javelin.format.error.LanceException;
import dev.javelin.format.internal.column.Batch;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.write.ChunkedWrite;
import dev.javelin.format.internal.write.RowFeed;
import dev.javelin.format.internal.write.TableWrite;
import java.io.IOException;
import java.util.List;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.jspecify.annotations.Nullable;

/** A reader's rows. Each batch is copied before the next is loaded, since readers reuse buffers. */
public final class StreamInput extends ArrowInput implements RowFeed {
  private final ArrowReader reader;
  private final Dictionaries dictionaries = new Dictionaries(true);
  private @Nullable BatchImporter importer;
  private int position;
  private long batchesLoaded;
  private boolean ended;

  public StreamInput(ArrowReader reader) {
    super(rootOf(reader).getSchema(), reader);
    this.reader = reader;
  }

  @Override
  public List<Fragment> writeFragments(TableWrite write) {
    return ChunkedWrite.ofStream(write, this);
  }

  @Override
  public boolean fill(Batch batch, int maxRows) {
    while (importer == null || position == importer.rowCount()) {
      if (!loadNextBatch()) {
        return false;
      }
      VectorSchemaRoot root = rootOf(reader);
      if (root.getRowCount() > 0) {
        checkSchema(root, batchesLoaded);
        importer = new BatchImporter(root, batch.schema(), reader, dictionaries);
        position = 0;
      }
      batchesLoaded++;
    }
    position += importer.appendSlice(position, maxRows, batch);
    return true;
  }

  @Override
  public long newSharedBytes() {
    return dictionaries.takeConvertedBytes();
  }

  private boolean loadNextBatch() {
    try {
      ended = ended || !reader.loadNextBatch();
      return !ended;
    } catch (IOException e) {
      throw unreadable(e);
    }
  }

  private static VectorSchemaRoot rootOf(ArrowReader reader) {
    try {
      return reader.getVectorSchemaRoot();
    } catch (IOException e) {
      throw unreadable(e);
    }
  }

  private static LanceException unreadable(IOException cause) {
    return new LanceException(
        "Cannot read the Arrow input: " + cause.getMessage() + ". Nothing was committed.", cause);
  }
}
