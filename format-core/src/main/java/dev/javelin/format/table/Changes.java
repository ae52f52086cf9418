package dev.javelin.format.table;

import dev.javelin.format.internal.arrow.BatchArrowReader;
import dev.javelin.format.internal.feed.ChangeFeed;
import dev.javelin.format.internal.feed.ChangeReader;
import dev.javelin.format.internal.feed.ChangeTask;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.manifest.TableLog;
import dev.javelin.format.internal.scan.Projections;
import dev.javelin.format.internal.scan.ScanSpec;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Schema;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;

/**
 * A read of the rows that some commits changed, in commit order. After the table's columns come
 * {@code _change_type} and {@code _commit_version}. The type is {@code insert} or {@code delete};
 * an update is {@code update_preimage} and {@code update_postimage} with stable row ids, and
 * otherwise a delete and an insert. Immutable: {@link #columns} returns a new one.
 */
public final class Changes {
  private final TableLog log;
  private final long afterVersion;
  private final Manifest last;
  private final Schema projection;
  private final List<Field> metadata;

  Changes(TableLog log, long afterVersion, Manifest last, Schema projection) {
    this(log, afterVersion, last, projection, List.of());
  }

  private Changes(
      TableLog log, long afterVersion, Manifest last, Schema projection, List<Field> metadata) {
    this.metadata = metadata;
    this.log = log;
    this.afterVersion = afterVersion;
    this.last = last;
    this.projection = projection;
  }

  /**
   * Reads only these columns, named as for {@link Scan#columns}, so {@code _rowid} may be one. So
   * may {@code _commit_timestamp}, which comes last in the result.
   */
  public Changes columns(String... names) {
    List<String> ofRows = new ArrayList<>(List.of(names));
    Field time = ChangeFeed.COMMIT_TIMESTAMP;
    boolean timed =
        Schema.find(last.schema().fields(), time.name()).isEmpty()
            && ofRows.removeIf(time.name()::equalsIgnoreCase);
    Schema chosen = Projections.of(last.schema(), ofRows);
    return new Changes(log, afterVersion, last, chosen, timed ? List.of(time) : List.of());
  }

  /** Starts the read. The caller closes the reader. */
  public ArrowReader toArrow(BufferAllocator allocator) {
    List<ChangeTask> tasks =
        new ChangeFeed(log, afterVersion, last).plan(ScanSpec.of(projection), Long.MAX_VALUE);
    Schema result = ChangeFeed.resultSchema(projection, metadata);
    return new BatchArrowReader(new ChangeReader(log.io(), result, tasks), allocator);
  }
}
