package dev.javelin.format.internal.feed;

import dev.javelin.format.internal.scan.ScanTask;
import java.io.Serializable;
import java.time.Instant;
import java.util.List;

/**
 * One reader's share of a change feed, all from one commit.
 *
 * @param compared empty, or scans of the same rows before and after; then the parts are narrowed to
 *     the rows that differ between the two
 */
public record ChangeTask(long version, Instant time, List<Part> parts, List<ScanTask> compared)
    implements Serializable {
  public record Part(ChangeType type, ScanTask rows) implements Serializable {}

  public long estimatedBytes() {
    return parts.stream().mapToLong(part -> part.rows().estimatedBytes()).sum();
  }
}
