package dev.javelin.format.internal.file.write;

import dev.javelin.format.internal.encoding.ByteSink;
import dev.javelin.format.internal.file.ChecksumBuilder;
import dev.javelin.format.internal.file.Extent;
import dev.javelin.format.internal.file.FileVersion;
import dev.javelin.format.internal.proto.ContainerProto.ColumnMetadata;
import dev.javelin.format.storage.WritableFile;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The one stream that all of a data file's bytes pass through, and the container around them. */
final class FileOutput implements AutoCloseable {
  /** Reference readers insist that buffers start at a multiple of this. */
  static final int ALIGNMENT = 64;

  private static final int BUFFER_BYTES = 256 << 10;
  private static final int FOOTER_BYTES = 40;
  private static final int TABLE_ENTRY_BYTES = 16;
  private static final byte[] PADDING = new byte[ALIGNMENT];
  private static final byte[] MAGIC = {'L', 'A', 'N', 'C'};

  private final WritableFile file;
  private final ChecksumBuilder checksums = new ChecksumBuilder();
  private final ByteSink buffer = new ByteSink();
  private long position;

  FileOutput(WritableFile file) {
    this.file = file;
  }

  long position() {
    return position;
  }

  void write(byte[] bytes, int offset, int length) {
    position += length;
    if (length < BUFFER_BYTES / 4) {
      if (buffer.size() + length > BUFFER_BYTES) {
        drain();
      }
      buffer.put(bytes, offset, length);
      return;
    }
    drain();
    // In slices, so that the store finds in the cache what the checksum has just read.
    for (int done = 0; done < length; done += Math.min(BUFFER_BYTES, length - done)) {
      send(bytes, offset + done, Math.min(BUFFER_BYTES, length - done));
    }
  }

  void align() {
    write(PADDING, 0, (int) (-position & (ALIGNMENT - 1)));
  }

  Extent writeBuffer(byte[] bytes) {
    align();
    Extent extent = new Extent(position, bytes.length);
    write(bytes, 0, bytes.length);
    return extent;
  }

  /** At least the bytes that {@link #finish} adds beyond column metadata and block checksums. */
  static long trailerBytes(int columns, int globalBuffers) {
    return ALIGNMENT
        + ChecksumBuilder.sizeAt(1)
        + TABLE_ENTRY_BYTES * (columns + globalBuffers + 1L)
        + FOOTER_BYTES;
  }

  /** Writes the checksums as the last global buffer, then the metadata and the footer. */
  void finish(List<ColumnMetadata> columns, List<Extent> globalBuffers, FileVersion version) {
    align();
    drain();
    List<Extent> globals = new ArrayList<>(globalBuffers);
    globals.add(new Extent(position, ChecksumBuilder.sizeAt(position)));
    long tailStart = position + ChecksumBuilder.sizeAt(position);
    ByteSink tail = new ByteSink();
    List<Extent> columnExtents = new ArrayList<>();
    for (ColumnMetadata column : columns) {
      byte[] bytes = column.toByteArray();
      columnExtents.add(new Extent(tailStart + tail.size(), bytes.length));
      tail.put(bytes, 0, bytes.length);
    }
    long columnTable = tailStart + putTable(columnExtents, tail);
    long globalTable = tailStart + putTable(globals, tail);
    tail.putLong(tailStart);
    tail.putLong(columnTable);
    tail.putLong(globalTable);
    tail.putInt(globals.size());
    tail.putInt(columns.size());
    tail.putShort(version.footerMajor());
    tail.putShort(version.footerMinor());
    tail.put(MAGIC, 0, MAGIC.length);
    byte[] sums = checksums.finish(Arrays.copyOf(tail.array(), tail.size()));
    file.write(sums, 0, sums.length);
    file.write(tail.array(), 0, tail.size());
    position = tailStart + tail.size();
    file.finish();
  }

  /** Discards the file unless it was finished. */
  @Override
  public void close() {
    file.close();
  }

  private static int putTable(List<Extent> extents, ByteSink out) {
    int start = out.size();
    for (Extent extent : extents) {
      out.putLong(extent.position());
      out.putLong(extent.size());
    }
    return start;
  }

  private void drain() {
    if (buffer.size() > 0) {
      send(buffer.array(), 0, buffer.size());
      buffer.clear();
    }
  }

  private void send(byte[] bytes, int offset, int length) {
    checksums.update(bytes, offset, length);
    file.write(bytes, offset, length);
  }
}
