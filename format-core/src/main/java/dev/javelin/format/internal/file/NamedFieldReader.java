package dev.javelin.format.internal.file;

import dev.javelin.format.error.CorruptDataException;
import dev.javelin.format.error.UnsupportedFeatureException;
import dev.javelin.format.internal.column.Column;
import org.jspecify.annotations.Nullable;

/** Adds the file and the column to the errors of decoders, which know neither. */
final class NamedFieldReader implements FieldReader {
  private final FieldReader reader;
  private final String file;
  private final String column;

  NamedFieldReader(FieldReader reader, String file, String column) {
    this.reader = reader;
    this.file = file;
    this.column = column;
  }

  /**
   * The error to show for a failure in decoding. Decoders leave some checks to the JVM, so an index
   * out of bounds means damage too.
   */
  static RuntimeException explain(RuntimeException failure, String file, @Nullable String column) {
    String cause = String.valueOf(failure.getMessage());
    if (cause.contains(file) && (column == null || cause.contains("olumn '"))) {
      return failure;
    }
    String place = column == null ? "data file " + file : "column '" + column + "' of " + file;
    String start = "Cannot read " + place + ": " + cause.replaceFirst("\\.$", "") + ".";
    if (failure instanceof UnsupportedFeatureException) {
      return new UnsupportedFeatureException(
          start + " Leave it out, or rewrite it with the tool that wrote it.", failure);
    }
    if (failure instanceof CorruptDataException
        || failure instanceof IndexOutOfBoundsException
        || failure instanceof NegativeArraySizeException
        || failure instanceof ArithmeticException) {
      return new CorruptDataException(
          start + " The file is damaged; restore it, or use a version without it.", failure);
    }
    return failure;
  }

  @Override
  public void read(int firstRow, int count, Column out) {
    try {
      reader.read(firstRow, count, out);
    } catch (RuntimeException e) {
      throw explain(e, file, column);
    }
  }

  @Override
  public void read(int[] rows, int from, int count, Column out) {
    try {
      reader.read(rows, from, count, out);
    } catch (RuntimeException e) {
      throw explain(e, file, column);
    }
  }

  @Override
  public int rowsWithin(int firstRow, int maxRows, long maxBytes) {
    try {
      return reader.rowsWithin(firstRow, maxRows, maxBytes);
    } catch (RuntimeException e) {
      throw explain(e, file, column);
    }
  }

  @Override
  public int rowsWithin(int[] rows, int from, int count, long maxBytes) {
    try {
      return reader.rowsWithin(rows, from, count, maxBytes);
    } catch (RuntimeException e) {
      throw explain(e, file, column);
    }
  }

  @Override
  public void willScan(int firstRow, int count) {
    try {
      reader.willScan(firstRow, count);
    } catch (RuntimeException e) {
      throw explain(e, file, column);
    }
  }

  @Override
  public void willTake(int[] rows, int from, int count) {
    try {
      reader.willTake(rows, from, count);
    } catch (RuntimeException e) {
      throw explain(e, file, column);
    }
  }
}
