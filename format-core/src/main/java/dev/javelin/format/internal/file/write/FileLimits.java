package dev.javelin.format.internal.file.write;

import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.internal.util.Heap;

/**
 * What one {@link FileWriter} may use.
 *
 * @param fileBytes the size at which the file takes no more rows
 * @param pageBytes a page's size before compression
 * @param memoryBytes rows buffered over all columns, or 0 to derive it from the schema and the heap
 * @param compression for the columns whose metadata names none
 */
public record FileLimits(
    long fileBytes, long pageBytes, long memoryBytes, WriteCompression compression) {
  /** Default pages and memory, in a file that is never full. */
  public static final FileLimits ONE_FILE = new FileLimits(Long.MAX_VALUE, 32 << 20, 0);

  /** What a writer buffers by default, unless it has many columns or little heap. */
  public static final long DEFAULT_MEMORY = 32 << 20;

  private static final long LEAST_MEMORY = 4 << 20;
  private static final long DEFAULT_MEMORY_PER_LEAF = 64 << 10;

  /** Keeps a page, even one that encoding expands, within an array. */
  static final long MAX_PAGE_BYTES = 512 << 20;

  public FileLimits {
    fileBytes = Math.min(fileBytes, 1L << 60);
    pageBytes = Math.min(pageBytes, MAX_PAGE_BYTES);
    memoryBytes = Math.min(memoryBytes, 1L << 60);
  }

  public FileLimits(long fileBytes, long pageBytes, long memoryBytes) {
    this(fileBytes, pageBytes, memoryBytes, WriteCompression.AUTO);
  }

  /** For a file whose rows are given, such as a new column of an existing fragment. */
  public FileLimits inOneFile() {
    return new FileLimits(Long.MAX_VALUE, pageBytes, memoryBytes, compression);
  }

  public long memoryBytes(Schema schema) {
    return memoryBytes(schema, Heap.perTask());
  }

  /**
   * A writer's arrays take about twice what it buffers, and its task has other work. Many columns
   * get more than few only from a heap that has plenty.
   */
  long memoryBytes(Schema schema, long taskHeap) {
    if (memoryBytes > 0) {
      return memoryBytes;
    }
    long leaves = schema.flatten().filter(field -> field.children().isEmpty()).count();
    return Math.max(
        Math.min(DEFAULT_MEMORY, Math.max(LEAST_MEMORY, taskHeap / 4)),
        Math.min(leaves * DEFAULT_MEMORY_PER_LEAF, taskHeap / 8));
  }
}
