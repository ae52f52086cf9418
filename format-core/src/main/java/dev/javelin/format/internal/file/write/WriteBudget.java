package dev.javelin.format.internal.file.write;

import static java.util.Objects.requireNonNull;

import dev.javelin.format.internal.column.Batch;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Keeps one file's fields within the limits on pages, memory and file size. */
final class WriteBudget {
  /** A file is full at this share of its room. Each step closer costs another measuring. */
  private static final double FULL = 0.85;

  /** One large row may overshoot by this share, rather than leave the file short. */
  private static final double OVERSHOOT = 0.05;

  /** Rows get at least this share of the limit, whatever the schema and dictionaries take. */
  private static final double MIN_ROW_SHARE = 0.09;

  private static final long MIN_ROW_BYTES = 64 << 10;
  private static final int MAX_STEP_ROWS = 1 << 16;

  /** The room for each field that dictionaries have to leave in order to stay. */
  private static final long MIN_FIELD_ROOM = 32 << 10;

  private final List<PendingField> fields;
  private final PageQueue pages;
  private final long fileLimit;
  private final long memoryLimit;
  private final LongSupplier otherBytes;
  private long emptyFileBytes;
  private int stepRows = 1024;

  /** {@code otherBytes} is all that the file holds, or will, outside the fields' unwritten part. */
  WriteBudget(
      List<PendingField> fields,
      PageQueue pages,
      long fileLimit,
      long memoryLimit,
      LongSupplier otherBytes) {
    this.fields = fields;
    this.pages = pages;
    this.fileLimit = fileLimit;
    this.memoryLimit = memoryLimit;
    this.otherBytes = otherBytes;
  }

  /** Notes the size of the file without rows, which no limit can shrink. */
  void noteEmptyFile() {
    emptyFileBytes = fileBytes();
  }

  /**
   * How many rows to append next, after writing whatever pages they need; 0 if the file is full.
   * Everything but appending is decided on one row that does not fit, so never by a batch's size.
   */
  int admit(Batch batch, int from, int count, boolean mayRefuse) {
    long room = Math.min(memoryLimit - memoryBytes(), fileRoom());

    int tried = Math.min(count, stepRows);
    for (int rows = tried; rows > 0; rows /= 2) {
      if (fits(batch, from, rows, room)) {
        stepRows = rows < tried ? rows : Math.max(stepRows, Math.min(MAX_STEP_ROWS, 2 * rows));
        return rows;
      }
    }
    long rowCost = 0;
    for (int i = 0; i < fields.size(); i++) {
      rowCost += fields.get(i).cost(batch.column(i), from, 1);
    }
    if (mayRefuse && !makeFileRoom(rowCost, () -> measureRow(batch, from))) {
      return 0;
    }
    for (int i = 0; i < fields.size(); i++) {
      fields.get(i).makePageRoom(fields.get(i).cost(batch.column(i), from, 1));
    }
    if (memoryBytes() + rowCost > memoryLimit) {
      makeMemoryRoom(rowCost);
    }
    releaseIdleArrays();
    stepRows = Math.max(stepRows, 64);
    return 1;
  }

  private boolean fits(Batch batch, int from, int rows, long room) {
    long total = 0;
    for (int i = 0; i < fields.size() && total <= room; i++) {
      long cost = fields.get(i).cost(batch.column(i), from, rows);
      if (cost > fields.get(i).pageRoom()) {
        return false;
      }
      total += cost;
    }
    return total <= room;
  }

  /** Given dictionaries take at most half of the memory, so that their keys always have room. */
  long memoryBytes() {
    long total = 0;
    long given = 0;
    for (PendingField field : fields) {
      total += field.usage().total;
      given += field.usage().givenDictionaries;
    }
    return total - Math.max(0, given - memoryLimit / 2);
  }

  /** Frees a quarter at once, largest first, so that wide tables do not do this every few rows. */
  private void makeMemoryRoom(long rowCost) {
    long target = Math.max(memoryLimit / 4, memoryLimit * 3 / 4 - rowCost);
    List<PendingField> bySize = new ArrayList<>(fields);
    bySize.sort(Comparator.comparingLong(field -> -ownCost(field)));
    // Writing few keys would free a dictionary only until the next rows bring it back.
    long worthwhile = memoryLimit / (4L * fields.size());
    free(bySize, target, field -> ownCost(field) >= worthwhile, PendingField::shrink);

    // A useful dictionary would be stored again, so it gives way last.
    long least = Math.max(memoryLimit / 64, MIN_FIELD_ROOM * fields.size());
    long crowded = Math.max(target, memoryLimit - least - rowCost);
    if (memoryBytes() <= crowded) {
      return;
    }
    Map<Boolean, List<PendingField>> byUse =
        bySize.stream().collect(Collectors.partitioningBy(PendingField::isMostlyUsefulDictionary));
    List<PendingField> useful = requireNonNull(byUse.get(true));
    if (useful.stream().mapToLong(WriteBudget::ownCost).sum() > crowded) {
      free(useful, target, field -> true, PendingField::flush);
    } else if (!useful.isEmpty()) {
      List<PendingField> others = requireNonNull(byUse.get(false));
      free(others, target, field -> ownCost(field) >= least / fields.size(), PendingField::flush);
      free(useful, memoryLimit - rowCost - least / 4, field -> true, PendingField::flush);
    }
  }

  private void free(
      List<PendingField> candidates,
      long target,
      Predicate<PendingField> worthwhile,
      Consumer<PendingField> action) {
    long excess = memoryBytes() - target;
    for (PendingField field : candidates) {
      long before = ownCost(field);
      if (excess > 0 && worthwhile.test(field)) {
        action.accept(field);
        excess -= before - ownCost(field);
      }
    }
  }

  private static long ownCost(PendingField field) {
    return field.usage().total - field.usage().givenDictionaries;
  }

  /** Buffers keep their arrays for the next page, unless together they hold far too much. */
  private void releaseIdleArrays() {
    if (fields.stream().mapToLong(PendingField::retainedBytes).sum() > 2 * memoryLimit) {
      fields.forEach(PendingField::release);
    }
    if (fields.stream().mapToLong(PendingField::spareBytes).sum() > 2 * memoryLimit) {
      fields.forEach(PendingField::dropSpare);
    }
  }

  private long fileBytes() {
    long total = otherBytes.getAsLong();
    for (PendingField field : fields) {
      total += field.unwrittenBytes();
    }
    return total + total / 1024; // Checksums.
  }

  /**
   * The part of the file that a new file would only repeat. Many dictionaries that each fit the
   * limit do not excuse exceeding it.
   */
  private long fixedBytes() {
    long sum = 0;
    long largest = 0;
    boolean oversized = false;
    for (PendingField field : fields) {
      sum += field.dictionaryBytes();
      largest = Math.max(largest, field.dictionaryBytes());
      oversized |= field.usage().largestGivenDictionary > fileLimit;
    }
    return emptyFileBytes + (oversized ? sum : largest);
  }

  /**
   * The bytes that rows get beside the fixed part. This has no jump where the fixed part passes the
   * limit, and grows from there so that files are not mostly repetition.
   */
  private long rowAllowance(long fixed) {
    long least = Math.max((long) (fileLimit * MIN_ROW_SHARE), Math.min(fileLimit, MIN_ROW_BYTES));
    long grown = least + Math.max(0, fixed - fileLimit) / 2;
    return Math.max(fileLimit - fixed, Math.min(grown, Math.max(fileLimit, emptyFileBytes)));
  }

  /**
   * Leaves out the pages that helpers have, but only so far from the limit that no decision can
   * depend on them. Otherwise it waits for them.
   */
  long fileRoom() {
    long room = reportedRoom();
    if (pages.waitingBytes() > 0 && room / 4 < memoryLimit + pages.waitingBytes()) {
      pages.await();
      return reportedRoom();
    }
    return room;
  }

  private long reportedRoom() {
    long fixed = fixedBytes();
    return fixed + rowAllowance(fixed) - fileBytes();
  }

  private boolean isFull() {
    return fileRoom() < rowAllowance(fixedBytes()) * (1 - FULL);
  }

  private boolean hasRoomFor(long rowBytes) {
    pages.await();
    return !isFull() && rowBytes <= fileRoom() + rowAllowance(fixedBytes()) * OVERSHOOT;
  }

  /** Whether a row fits, once estimates are replaced by sizes as far as that takes. */
  boolean makeFileRoom(long rowCost, LongSupplier rowSize) {
    if (rowCost > memoryLimit) {
      pages.await();
    }
    if (rowCost <= fileRoom()) {
      return true;
    }
    fields.forEach(PendingField::measure);
    if (hasRoomFor(rowCost)) {
      return true;
    }
    boolean large = rowCost > rowAllowance(fixedBytes()) * (1 - FULL);
    long rowBytes = large ? rowSize.getAsLong() : rowCost;
    if (!hasRoomFor(rowBytes)) {
      fields.forEach(PendingField::measureAsOnePage);
    }
    return hasRoomFor(rowBytes);
  }

  private long measureRow(Batch batch, int row) {
    long bytes = 0;
    for (int i = 0; i < fields.size(); i++) {
      bytes += fields.get(i).measureRow(batch.column(i), row);
    }
    return bytes;
  }
}
