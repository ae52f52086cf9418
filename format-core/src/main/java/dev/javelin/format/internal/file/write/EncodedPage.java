package dev.javelin.format.internal.file.write;

import dev.javelin.format.internal.encoding.ByteSink;
import dev.javelin.format.internal.file.Extent;
import dev.javelin.format.internal.proto.StructuralProto.PageLayout;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A page of 2.1 or later whose values are written. Its dictionary and row index wait for {@link
 * #complete}: Lance 12 needs a page's buffers in ascending order, so a dictionary has to follow the
 * chunks of all pages that share it.
 */
record EncodedPage(
    PageLayout layout,
    List<Extent> buffers,
    @Nullable PageDictionary dictionary,
    @Nullable ByteSink rowIndex) {

  EncodedPage(PageLayout layout, List<Extent> buffers) {
    this(layout, buffers, null, null);
  }

  EncodedPage complete(PageSink sink) {
    PageLayout.Builder whole = layout.toBuilder();
    List<Extent> all = new ArrayList<>(buffers);
    if (dictionary != null) {
      all.add(dictionary.store(sink));
      whole
          .getMiniBlockLayoutBuilder()
          .setDictionary(dictionary.encoding())
          .setNumDictionaryItems(dictionary.size());
    }
    if (rowIndex != null) {
      all.add(sink.buffer(rowIndex));
    }
    return new EncodedPage(whole.build(), all);
  }
}
