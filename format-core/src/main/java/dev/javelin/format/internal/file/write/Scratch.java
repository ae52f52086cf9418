package dev.javelin.format.internal.file.write;

import dev.javelin.format.internal.encoding.ByteSink;
import dev.javelin.format.internal.encoding.Compressor;
import dev.javelin.format.internal.encoding.FsstTrainer;
import org.jspecify.annotations.Nullable;

/** Working memory that one file's pages use in turn. */
final class Scratch implements AutoCloseable {
  /** The page being assembled. */
  final ByteSink page = new ByteSink();

  /** A page's values after a first step: keys, packed rows or FSST codes. */
  final ByteSink values = new ByteSink();

  /** Holds nothing between two calls of a method. */
  final ByteSink temporary = new ByteSink();

  final ByteSink repetition = new ByteSink();
  final ByteSink definition = new ByteSink();
  final Compressor compressor = new Compressor();

  private int[] ints = {};
  private @Nullable FsstTrainer fsst;

  int[] ints(int length) {
    if (ints.length < length) {
      ints = new int[length + length / 4];
    }
    return ints;
  }

  FsstTrainer fsst() {
    if (fsst == null) {
      fsst = new FsstTrainer();
    }
    return fsst;
  }

  /** Compresses bytes from elsewhere into {@link #temporary}, and returns their size there. */
  int compressedSize(Compressor.Method method, byte[] bytes, int offset, int length) {
    compressor.compress(method, bytes, offset, length, temporary.clear());
    return temporary.size();
  }

  @Override
  public void close() {
    compressor.close();
  }
}
