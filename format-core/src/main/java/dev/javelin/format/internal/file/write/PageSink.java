package dev.javelin.format.internal.file.write;

import com.google.protobuf.ByteString;
import com.google.protobuf.MessageLite;
import dev.javelin.format.internal.encoding.ByteSink;
import dev.javelin.format.internal.file.Extent;
import dev.javelin.format.internal.proto.ContainerProto.ColumnMetadata;
import dev.javelin.format.internal.proto.ContainerProto.Encoding;
import dev.javelin.format.internal.proto.ContainerProto.Page;
import dev.javelin.format.internal.proto.ContainerProto.TypedMessage;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Takes the buffers and pages of some rows of one field. It writes them, holds them until it is
 * their turn, or only counts them. Its extents count from its own first byte.
 */
final class PageSink {
  /** Positions in a trial are this large, so that their metadata is no smaller than it will be. */
  private static final long TRIAL_POSITION = 1L << 27;

  /** Below the size from which the collector gives an array regions of its own. */
  private static final int HELD_PIECE_BYTES = 256 << 10;

  private static final byte[] PADDING = new byte[FileOutput.ALIGNMENT];

  private record Entry(int column, Page.Builder page, List<Extent> buffers) {}

  private final @Nullable FileOutput output;
  private final @Nullable List<byte[]> held;
  private final List<Entry> entries = new ArrayList<>();
  private final long firstRow;
  private long start;
  private long bufferStart;
  private long position;

  private PageSink(@Nullable FileOutput output, @Nullable List<byte[]> held, long firstRow) {
    this.output = output;
    this.held = held;
    this.firstRow = firstRow;
    start = output == null ? TRIAL_POSITION : output.position();
  }

  static PageSink writing(FileOutput output, long firstRow) {
    output.align();
    return new PageSink(output, null, firstRow);
  }

  static PageSink holding(long firstRow) {
    return new PageSink(null, new ArrayList<>(), firstRow);
  }

  static PageSink counting(long firstRow) {
    return new PageSink(null, null, firstRow);
  }

  /** Writes what it holds, if anything. */
  void moveTo(FileOutput file) {
    if (held != null) {
      file.align();
      start = file.position();
      held.forEach(piece -> file.write(piece, 0, piece.length));
      held.clear();
    }
  }

  /** Adds to the current buffer. */
  void write(byte[] bytes, int offset, int length) {
    if (output != null) {
      output.write(bytes, offset, length);
    }
    for (int done = 0; held != null && done < length; ) {
      int piece = Math.min(HELD_PIECE_BYTES, length - done);
      held.add(Arrays.copyOfRange(bytes, offset + done, offset + done + piece));
      done += piece;
    }
    position += length;
  }

  /** Ends the current buffer, which may be empty. */
  Extent endBuffer() {
    Extent extent = new Extent(bufferStart, position - bufferStart);
    write(PADDING, 0, (int) (-position & (FileOutput.ALIGNMENT - 1)));
    bufferStart = position;
    return extent;
  }

  Extent buffer(byte[] bytes, int offset, int length) {
    write(bytes, offset, length);
    return endBuffer();
  }

  Extent buffer(ByteSink bytes) {
    return buffer(bytes.array(), 0, bytes.size());
  }

  /**
   * Records a page that starts at the first of the rows being encoded.
   *
   * @param column counts from the field's first column
   */
  void page(int column, long length, String typeUrl, MessageLite encoding, List<Extent> buffers) {
    page(column, 0, length, typeUrl, encoding, buffers);
  }

  /** Records a page that starts {@code rowsBefore} top-level rows into those being encoded. */
  void page(
      int column,
      int rowsBefore,
      long length,
      String typeUrl,
      MessageLite encoding,
      List<Extent> buffers) {
    Page.Builder builder =
        Page.newBuilder()
            .setLength(length)
            .setPriority(firstRow + rowsBefore)
            .setEncoding(direct(typeUrl, encoding.toByteString()));
    entries.add(new Entry(column, builder, List.copyOf(buffers)));
  }

  /** Adds the written pages to their columns, and returns the size of their metadata. */
  long addPagesTo(List<ColumnMetadata.Builder> columns) {
    long bytes = 0;
    for (Entry entry : entries) {
      Page page = placed(entry);
      columns.get(entry.column()).addPages(page);
      bytes += metadataBytes(page);
    }
    return bytes;
  }

  private Page placed(Entry entry) {
    Page.Builder page = entry.page().clone();
    for (Extent buffer : entry.buffers()) {
      page.addBufferOffsets(start + buffer.position()).addBufferSizes(buffer.size());
    }
    return page.build();
  }

  private static long metadataBytes(Page page) {
    return page.getSerializedSize() + 3L;
  }

  static Encoding direct(String typeUrl, ByteString value) {
    TypedMessage.Builder message = TypedMessage.newBuilder().setTypeUrl(typeUrl).setValue(value);
    return Encoding.newBuilder()
        .setDirect(Encoding.Direct.newBuilder().setEncoding(message))
        .build();
  }

  /** Where the written bytes end in the file. */
  long end() {
    return start + position;
  }

  /** Buffers, their padding and their metadata. */
  long totalBytes() {
    return position + entries.stream().mapToLong(entry -> metadataBytes(placed(entry))).sum();
  }
}
