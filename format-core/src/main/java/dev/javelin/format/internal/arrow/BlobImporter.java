package dev.javelin.format.internal.arrow;

import dev.javelin.format.internal.blob.BlobReferences;
import dev.javelin.format.internal.column.BinaryColumn;
import dev.javelin.format.internal.column.Column;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.complex.StructVector;
import org.jspecify.annotations.Nullable;

/**
 * Imports blobs as {@link BlobReferences}. They come as a binary, or as Lance's struct, in which a
 * row gives either {@code data} or a {@code uri} with an optional {@code position} and {@code
 * size}.
 */
final class BlobImporter extends VectorImporter {
  private final VectorImporter data;
  private final @Nullable FieldVector uris;
  private final @Nullable FieldVector positions;
  private final @Nullable FieldVector sizes;

  BlobImporter(FieldVector vector, Place place, VectorImporter data) {
    super(vector, place);
    this.data = data;
    uris = member(vector, "uri");
    positions = member(vector, "position");
    sizes = member(vector, "size");
  }

  private static @Nullable FieldVector member(FieldVector vector, String name) {
    return vector instanceof StructVector struct ? struct.getChild(name) : null;
  }

  @Override
  long byteSize(int from, int count) {
    return data.byteSize(from, count) + count;
  }

  @Override
  void appendValues(int from, int count, Column into) {
    BinaryColumn references = (BinaryColumn) into;
    references.reserve(count, byteSize(from, count));
    for (int row = from; row < from + count; row++) {
      if (isVoid(row)) {
        references.appendBlanks(1);
      } else if (uris != null && !uris.isNull(row)) {
        appendExternal(uris.getObject(row).toString(), row, references);
      } else if (number(positions, row) != null || number(sizes, row) != null) {
        throw invalid("gives a blob a position or a size, but no uri");
      } else {
        data.append(row, 1, references);
        BlobReferences.tagLastAsBytes(references);
      }
    }
  }

  private void appendExternal(String uri, int row, BinaryColumn references) {
    Long position = number(positions, row);
    Long size = number(sizes, row);
    if (!data.vector.isNull(row)) {
      throw invalid("gives a blob both data and a uri. Leave one of them null");
    }
    if (position == null && size == null) {
      BlobReferences.appendExternal(uri, 0, 0, references);
    } else if (position != null && size != null && size != 0) {
      BlobReferences.appendExternal(uri, position, size, references);
    } else {
      throw invalid(
          "gives '%s' an incomplete range. Give a position and a size above 0, or neither"
              .formatted(uri));
    }
  }

  private @Nullable Long number(@Nullable FieldVector member, int row) {
    if (member == null || member.isNull(row)) {
      return null;
    }
    if (!(member instanceof BaseIntVector integers)) {
      throw invalid("needs an integer for its blobs' " + member.getName());
    }
    return integers.getValueAsLong(row);
  }
}
