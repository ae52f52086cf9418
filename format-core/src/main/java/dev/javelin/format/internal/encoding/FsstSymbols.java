package dev.javelin.format.internal.encoding;

/** A trained symbol table without its large indexes, which pages on any thread can share. */
public final class FsstSymbols {
  private final long[] symbols;
  private final int[] lengths;
  private final byte separator;

  /** The ratio of sizes on a sample of the training rows other than the one trained on. */
  final double ratio;

  FsstSymbols(FsstTable table, double ratio) {
    symbols = new long[table.size()];
    lengths = new int[table.size()];
    for (int code = 0; code < symbols.length; code++) {
      symbols[code] = table.symbol(code);
      lengths[code] = table.length(code);
    }
    separator = table.separator();
    this.ratio = ratio;
  }

  void copyTo(FsstTable table) {
    table.clear(separator);
    for (int code = 0; code < symbols.length; code++) {
      table.add(symbols[code], lengths[code]);
    }
    table.index();
  }
}
