package dev.javelin.format.internal.feed;

import dev.javelin.format.internal.scan.ScanTask;
import dev.javelin.format.internal.util.Wire;
import java.util.List;

/**
 * One reader's share of a change feed, all from one commit.
 *
 * @param compared empty, or scans of the same rows before and after; then the parts are narrowed to
 *     the rows that differ between the two
 */
public record ChangeTask(long version, List<Part> parts, List<ScanTask> compared) {
  public record Part(ChangeType type, ScanTask rows) {}

  public long estimatedBytes() {
    return parts.stream().mapToLong(part -> part.rows().estimatedBytes()).sum();
  }

  public byte[] toBytes() {
    return new Wire.Writer()
        .putLong(version)
        .putList(parts, (out, p) -> out.putText(p.type().name()).putBytes(p.rows().toBytes()))
        .putList(compared, (out, scan) -> out.putBytes(scan.toBytes()))
        .toBytes();
  }

  public static ChangeTask fromBytes(byte[] bytes) {
    Wire.Reader reader = new Wire.Reader(bytes);
    return new ChangeTask(
        reader.getLong(),
        reader.getList(
            in -> new Part(ChangeType.valueOf(in.getText()), ScanTask.fromBytes(in.getBytes()))),
        reader.getList(in -> ScanTask.fromBytes(in.getBytes())));
  }
}
