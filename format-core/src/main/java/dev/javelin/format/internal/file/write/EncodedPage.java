package dev.javelin.format.internal.file.write;

import dev.javelin.format.internal.proto.StructuralProto.PageLayout;
import java.util.List;

/** A page of 2.1 or later whose buffers are written. */
record EncodedPage(PageLayout layout, List<Extent> buffers) {}
