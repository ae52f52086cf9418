package dev.javelin.format.internal.file.write;

import com.google.protobuf.ByteString;
import com.google.protobuf.MessageLite;
import dev.javelin.format.internal.encoding.ByteSink;
import dev.javelin.format.internal.file.Extent;
import dev.javelin.format.internal.proto.ContainerProto.ColumnMetadata;
import dev.javelin.format.internal.proto.ContainerProto.Encoding;
import dev.javelin.format.internal.proto.ContainerProto.Page;
import dev.javelin.format.internal.proto.ContainerProto.TypedMessage;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Takes the buffers and pages of some rows of one field, and writes them or only counts them. */
final class PageSink {
  /** Positions in a trial are this large, so that their metadata is no smaller than it will be. */
  private static final long TRIAL_POSITION = 1L << 27;

  private final @Nullable FileOutput output;
  private final List<ColumnMetadata.Builder> columns;
  private final long firstRow;
  private final long start;
  private long bufferStart;
  private long position;
  private long metadataBytes;

  private PageSink(
      @Nullable FileOutput output, List<ColumnMetadata.Builder> columns, long firstRow) {
    this.output = output;
    this.columns = columns;
    this.firstRow = firstRow;
    start = output == null ? TRIAL_POSITION : output.position();
    bufferStart = start;
    position = start;
  }

  static PageSink writing(FileOutput output, List<ColumnMetadata.Builder> columns, long firstRow) {
    output.align();
    return new PageSink(output, columns, firstRow);
  }

  static PageSink counting(long firstRow) {
    return new PageSink(null, List.of(), firstRow);
  }

  /** Adds to the current buffer. */
  void write(byte[] bytes, int offset, int length) {
    if (output != null) {
      output.write(bytes, offset, length);
    }
    position += length;
  }

  /** Ends the current buffer, which may be empty. */
  Extent endBuffer() {
    Extent extent = new Extent(bufferStart, position - bufferStart);
    if (output != null) {
      output.align();
    }
    position += -position & (FileOutput.ALIGNMENT - 1);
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
    for (Extent buffer : buffers) {
      builder.addBufferOffsets(buffer.position()).addBufferSizes(buffer.size());
    }
    Page page = builder.build();
    metadataBytes += page.getSerializedSize() + 3;
    if (output != null) {
      columns.get(column).addPages(page);
    }
  }

  static Encoding direct(String typeUrl, ByteString value) {
    TypedMessage.Builder message = TypedMessage.newBuilder().setTypeUrl(typeUrl).setValue(value);
    return Encoding.newBuilder()
        .setDirect(Encoding.Direct.newBuilder().setEncoding(message))
        .build();
  }

  long metadataBytes() {
    return metadataBytes;
  }

  /** Buffers, their padding and their metadata. */
  long totalBytes() {
    return position - start + metadataBytes;
  }
}
