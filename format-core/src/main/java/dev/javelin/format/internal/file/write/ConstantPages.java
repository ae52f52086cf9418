package dev.javelin.format.internal.file.write;

import com.google.protobuf.ByteString;
import dev.javelin.format.internal.encoding.ByteSink;
import dev.javelin.format.internal.file.Extent;
import dev.javelin.format.internal.file.FileVersion;
import dev.javelin.format.internal.proto.StructuralProto.CompressiveEncoding;
import dev.javelin.format.internal.proto.StructuralProto.ConstantLayout;
import dev.javelin.format.internal.proto.StructuralProto.PageLayout;
import dev.javelin.format.internal.proto.StructuralProto.RepDefLayer;
import java.util.List;
import java.util.Optional;

/** Pages that store no values: all of them are null or, from 2.2, the same. */
final class ConstantPages {
  private static final int MAX_INLINE_BYTES = 32;

  private ConstantPages() {}

  /** Has no buffer for a top-level scalar, and otherwise one for each kind of level. */
  static EncodedPage allNull(
      LeafLevels levels, FileVersion version, Scratch scratch, PageSink sink) {
    ConstantLayout.Builder layout = ConstantLayout.newBuilder().addAllLayers(levels.layers());
    if (levels.layers().size() == 1) {
      return page(layout, List.of());
    }
    ByteSink out = scratch.page.clear();
    if (levels.hasRepetition()) {
      put(levels.repetitions(), levels.count(), levels.maxRepetition(), version, scratch)
          .ifPresent(how -> layout.setRepCompression(how).setNumRepValues(levels.count()));
    }
    Extent repetition = sink.buffer(out);
    out.clear();
    put(levels.definitions(), levels.count(), levels.highestDefinition(), version, scratch)
        .ifPresent(how -> layout.setDefCompression(how).setNumDefValues(levels.count()));
    return page(layout, List.of(repetition, sink.buffer(out)));
  }

  /** Puts levels in the scratch's page, and returns their encoding unless they are plain. */
  private static Optional<CompressiveEncoding> put(
      byte[] levels, int count, int maxLevel, FileVersion version, Scratch scratch) {
    LevelEncoding.Words words = LevelEncoding.Words.ofLevels(levels, maxLevel);
    LevelEncoding encoding =
        version.isAtLeast(FileVersion.V2_2)
            ? LevelEncoding.choose(words, new int[] {0, count}, 1, version)
            : LevelEncoding.FLAT;
    encoding.encode(words, 0, count, scratch.page, scratch.temporary);
    return encoding == LevelEncoding.FLAT
        ? Optional.empty()
        : Optional.of(encoding.describe(words));
  }

  /** A struct without fields has only a row count, which the reference stores as this page. */
  static EncodedPage emptyStruct() {
    return page(ConstantLayout.newBuilder().addLayers(RepDefLayer.REPDEF_NULLABLE_ITEM), List.of());
  }

  /** A short value is in the layout; a longer one is in a buffer, as {@link #binary} describes. */
  static EncodedPage fixed(LeafLevels levels, FixedSlice values, PageSink sink) {
    ConstantLayout.Builder layout = ConstantLayout.newBuilder().addAllLayers(levels.layers());
    if (values.width() <= MAX_INLINE_BYTES) {
      ByteString value = ByteString.copyFrom(values.data(), values.offset(), values.width());
      return page(layout.setInlineValue(value), List.of());
    }
    ByteSink out = new ByteSink();
    out.putInt(1);
    out.putInt(values.width());
    out.put(values.data(), values.offset(), values.width());
    return page(layout, List.of(sink.buffer(out)));
  }

  /** The value's Arrow buffers, after their count and their sizes in 32 bits each. */
  static EncodedPage binary(LeafLevels levels, BinaryValues value, int offsetBytes, PageSink sink) {
    ByteSink out = new ByteSink();
    out.putInt(2);
    out.putInt(2 * offsetBytes);
    out.putInt(value.bytes());
    value.putWithOffsets(offsetBytes, 0, out);
    return page(
        ConstantLayout.newBuilder().addAllLayers(levels.layers()), List.of(sink.buffer(out)));
  }

  private static EncodedPage page(ConstantLayout.Builder layout, List<Extent> buffers) {
    return new EncodedPage(PageLayout.newBuilder().setConstantLayout(layout).build(), buffers);
  }
}
