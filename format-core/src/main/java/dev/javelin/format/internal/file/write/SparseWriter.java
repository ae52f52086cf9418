package dev.javelin.format.internal.file.write;

import dev.javelin.format.internal.encoding.ByteSink;
import dev.javelin.format.internal.file.Extent;
import dev.javelin.format.internal.proto.StructuralProto.PageLayout;
import dev.javelin.format.internal.proto.StructuralProto.SparseLayout;
import java.util.ArrayList;
import java.util.List;

/**
 * Writes a sparse page of 2.3, which cannot have a dictionary.
 *
 * <p>Its buffers are two 32-bit words for each chunk (its size in 8-byte units less one, and its
 * values), the chunks, and those of its {@link SparseLayers}. A chunk is that of a mini-block page
 * without levels.
 */
final class SparseWriter {
  private SparseWriter() {}

  static EncodedPage write(
      LeafLevels levels,
      SparseLayers layers,
      ChunkEncoder encoder,
      Scratch scratch,
      PageSink sink) {
    ByteSink words = new ByteSink();
    ByteSink data = scratch.page.clear();
    ByteSink[] parts = encoder.newBuffers(data);
    int from = 0;
    while (from < levels.values()) {
      int length = Math.min(encoder.lengthOutsideLists(from), levels.values() - from);
      int start = data.size();
      data.putZeros(Short.BYTES + Integer.BYTES * parts.length);
      data.align(8);
      encoder.encodeInto(from, length, parts, start + Short.BYTES, Integer.BYTES);
      words.putInt((data.size() - start) / 8 - 1);
      words.putInt(length);
      from += length;
    }
    List<Extent> buffers = new ArrayList<>(List.of(sink.buffer(words), sink.buffer(data)));
    layers.buffers().forEach(buffer -> buffers.add(sink.buffer(buffer)));
    SparseLayout.Builder layout =
        SparseLayout.newBuilder()
            .setValueCompression(encoder.encoding())
            .setNumBuffers(encoder.buffers())
            .setNumItems(levels.count())
            .setNumVisibleItems(levels.values())
            .setHasLargeChunk(true)
            .addAllLayers(layers.layers());
    return new EncodedPage(PageLayout.newBuilder().setSparseLayout(layout).build(), buffers);
  }
}
