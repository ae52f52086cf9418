package dev.javelin.format.internal.file;

import static dev.javelin.format.internal.file.ChecksumTrailer.BLOCK_BYTES;

import dev.javelin.format.error.CorruptDataException;
import dev.javelin.format.error.UnsupportedFeatureException;
import dev.javelin.format.internal.util.LittleEndian;
import dev.javelin.format.storage.ReadableFile;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * A data file's bytes, verified against its checksums if it has any. Thread-safe.
 *
 * <p>Checksums widen each read to whole blocks. The blocks at both ends of a small buffer are kept,
 * since its neighbours are about to be read too.
 */
final class FileInput {
  private static final int MAX_READ_BYTES = Integer.MAX_VALUE - 4 * BLOCK_BYTES;
  private static final int REMOTE_PIECE_BYTES = 128 << 10;
  private static final int MAX_EDGE_BLOCKS = 256;

  private record TableKey(Footer file, long piece) {}

  final HeldSpans held;
  private final Footer footer;
  private final ReadCache cache;

  /** The bytes that block checksums cover: none in a file without them. */
  private final long covered;

  /** How much of the checksums is read at once. A local task reads those of its own rows only. */
  private final int pieceBytes;

  private final Map<Long, byte[]> edgeBlocks = new LinkedHashMap<>();

  FileInput(ReadableFile file, Footer footer, ReadCache cache, boolean remote) {
    pieceBytes = remote ? REMOTE_PIECE_BYTES : BLOCK_BYTES;
    held = new HeldSpans(file);
    this.footer = footer;
    this.cache = cache;
    this.covered = footer.checksums == null ? 0 : footer.checksums.covered();
  }

  long size() {
    return footer.fileSize;
  }

  /** Whether reading a range needs no further request. */
  boolean holds(Extent range) {
    return held.heldUntil(range.position()) >= Math.min(range.end(), footer.tailStart());
  }

  /** The whole blocks of a range, as far as they did not come with the footer. */
  Extent blocksOf(Extent range) {
    long from = Math.min(alignDown(range.position()), footer.tailStart());
    return new Extent(from, Math.min(alignUp(range.end()), footer.tailStart()) - from);
  }

  long alignDown(long position) {
    return position < covered ? position & -BLOCK_BYTES : position;
  }

  long alignUp(long position) {
    return position < covered
        ? Math.min(covered, (position + BLOCK_BYTES - 1) & -BLOCK_BYTES)
        : position;
  }

  /** Checks that the file holds a range and that an array can. */
  int checkedLength(long position, long length) {
    new Extent(position, length).within(size());
    if (length > MAX_READ_BYTES) {
      throw new UnsupportedFeatureException(
          "it needs one buffer of %d bytes, and the limit is 2 GiB".formatted(length));
    }
    return (int) length;
  }

  byte[] read(long position, long length) {
    byte[] bytes = new byte[checkedLength(position, length)];
    read(position, bytes, 0, bytes.length);
    return bytes;
  }

  void read(long position, byte[] target, int offset, int length) {
    if (checkedLength(position, length) == 0) {
      return;
    }
    long start = alignDown(position);
    int span = (int) (alignUp(position + length) - start);
    if (span == length) {
      readAligned(position, target, offset, length);
      return;
    }
    byte[] blocks = new byte[span];
    readAligned(start, blocks, 0, span);
    System.arraycopy(blocks, (int) (position - start), target, offset, length);
    keepEdge(start, blocks, 0);
    keepEdge(start, blocks, (span - 1) & -BLOCK_BYTES);
  }

  /** Reads a range whose ends came from {@link #alignDown} and {@link #alignUp}. */
  void readAligned(long position, byte[] target, int offset, int length) {
    int from = 0;
    int to = length;
    if (position < covered) {
      from = copyEdge(position, target, offset, length);
      int last = (length - 1) & -BLOCK_BYTES;
      if (last >= from && copyEdge(position + last, target, offset + last, length - last) > 0) {
        to = last;
      }
    }
    if (from < to) {
      readUnverified(position + from, target, offset + from, to - from);
      verify(position + from, target, offset + from, to - from);
    }
  }

  private void readUnverified(long position, byte[] target, int offset, int length) {
    int stored = (int) Math.max(0, Math.min(length, footer.tailStart() - position));
    held.read(position, target, offset, stored);
    if (stored < length) {
      int from = (int) (position + stored - footer.tailStart());
      System.arraycopy(footer.tail, from, target, offset + stored, length - stored);
    }
  }

  private void verify(long position, byte[] bytes, int offset, int length) {
    long end = Math.min(position + length, covered);
    CRC32C crc = new CRC32C();
    byte[] table = null;
    for (long start = position; start < end; start += BLOCK_BYTES) {
      long entry = start / BLOCK_BYTES * Integer.BYTES;
      int inPiece = (int) (entry % pieceBytes);
      if (table == null || inPiece == 0) {
        table = tablePiece(entry / pieceBytes);
      }
      int size = (int) Math.min(BLOCK_BYTES, end - start);
      crc.reset();
      crc.update(bytes, offset + (int) (start - position), size);
      if ((int) crc.getValue() != LittleEndian.getInt(table, inPiece)) {
        throw new CorruptDataException(
            "bytes %d to %d do not match their checksum".formatted(start, start + size));
      }
    }
  }

  private byte[] tablePiece(long piece) {
    return cache.get(
        new TableKey(footer, piece),
        byte[].class,
        () -> {
          long skip = piece * pieceBytes;
          long rest = ChecksumTrailer.tableBytes(covered) - skip;
          byte[] bytes = new byte[(int) Math.min(pieceBytes, rest)];
          readUnverified(covered + skip, bytes, 0, bytes.length);
          return bytes;
        },
        bytes -> bytes.length);
  }

  private synchronized void keepEdge(long start, byte[] blocks, int offset) {
    if (offset + BLOCK_BYTES <= blocks.length && !edgeBlocks.containsKey(start + offset)) {
      if (edgeBlocks.size() == MAX_EDGE_BLOCKS) {
        edgeBlocks.remove(edgeBlocks.keySet().iterator().next());
      }
      edgeBlocks.put(start + offset, Arrays.copyOfRange(blocks, offset, offset + BLOCK_BYTES));
    }
  }

  private int copyEdge(long position, byte[] target, int offset, int room) {
    byte[] block = edge(position);
    if (block == null || room < BLOCK_BYTES) {
      return 0;
    }
    System.arraycopy(block, 0, target, offset, BLOCK_BYTES);
    return BLOCK_BYTES;
  }

  private synchronized byte @Nullable [] edge(long position) {
    return edgeBlocks.isEmpty() ? null : edgeBlocks.get(position);
  }
}
