package dev.javelin.format.internal.index;

import dev.javelin.format.internal.expr.Keys;
import dev.javelin.format.internal.expr.Predicate.InSet;
import dev.javelin.format.internal.expr.Predicate.Leaf;
import dev.javelin.format.internal.manifest.IndexMetadata;
import dev.javelin.format.internal.schema.Field;
import java.util.Optional;

/** What btrees, bitmaps and zoned kinds share: they answer comparisons of values with an order. */
public interface OrderedKind extends IndexKind {
  /** The only version of their files that released Lance writes. */
  int FORMAT_VERSION = 0;

  @Override
  default Optional<String> refusal(Field field) {
    return field.isBlob() || !Keys.isOrdered(field.type())
        ? Optional.of(
            "its type %s has no order. Index a number, time, boolean, string or binary."
                .formatted(field.isBlob() ? "blob" : field.type()))
        : Optional.empty();
  }

  @Override
  default boolean reads(IndexMetadata index) {
    return index.formatVersion() == FORMAT_VERSION && !index.hasUnknownFields();
  }

  @Override
  default boolean claims(Leaf test) {
    return test instanceof InSet;
  }
}
