package dev.javelin.spark.internal.read;

import dev.javelin.format.internal.blob.BlobViews;
import dev.javelin.format.internal.schema.Field;
import java.util.Arrays;
import java.util.Locale;
import java.util.stream.Stream;

/** The metadata columns of a blob column, which are named like {@code image__blob_size}. */
public enum BlobColumn {
  POS,
  SIZE,
  /** The blobs themselves, for where the column's own name gives descriptors. */
  BYTES;

  /** Those of a table's column, which are none unless it is a blob. */
  public static Stream<Field> allOf(Field column) {
    return column.isBlob() ? Arrays.stream(values()).map(kind -> kind.of(column)) : Stream.empty();
  }

  public String suffix() {
    return "__blob_" + name().toLowerCase(Locale.ROOT);
  }

  private Field of(Field blob) {
    Field field =
        switch (this) {
          case POS -> BlobViews.member(blob, BlobViews.Member.POSITION);
          case SIZE -> BlobViews.member(blob, BlobViews.Member.SIZE);
          case BYTES -> blob;
        };
    return field.withName(blob.name() + suffix());
  }
}
