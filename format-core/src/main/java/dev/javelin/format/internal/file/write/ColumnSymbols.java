package dev.javelin.format.internal.file.write;

import dev.javelin.format.internal.encoding.FsstSymbols;
import dev.javelin.format.internal.encoding.FsstTrainer;
import dev.javelin.format.internal.file.write.EncodingHints.Scheme;
import org.jspecify.annotations.Nullable;

/** The FSST symbols of one column of a file: trained once, and again only if its text changes. */
final class ColumnSymbols {
  private final boolean allowed;
  private @Nullable FsstSymbols symbols;
  private boolean askedBefore;

  ColumnSymbols(EncodingHints hints) {
    allowed = hints.general() == null && !hints.asksFor(Scheme.NONE);
  }

  /** The symbols to offer the pages of these values. */
  @Nullable FsstSymbols offer(BinaryValues values, boolean severalPages, Scratch scratch) {
    // What may be the column's only page trains for itself, if it finds no dictionary.
    boolean shared = askedBefore || severalPages;
    askedBefore = true;
    if (allowed && shared && values.bytes() >= PageTask.MIN_FSST_BYTES) {
      FsstTrainer trainer = scratch.fsst();
      double ratio =
          trainer.reuseOrTrain(
              symbols, values.data(), values.offsets(), values.first(), values.count());
      // Symbols that save nothing would not notice text that could be compressed.
      symbols = ratio < PageTask.WORTH_COMPRESSING ? trainer.symbols() : null;
    }
    return symbols;
  }
}
