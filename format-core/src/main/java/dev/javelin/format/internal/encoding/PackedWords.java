package dev.javelin.format.internal.encoding;

import static dev.javelin.format.internal.encoding.BitUnpacker.BLOCK;

import dev.javelin.format.error.CorruptDataException;
import dev.javelin.format.internal.util.LittleEndian;

/**
 * Bit-packed values in blocks of 1,024 (see {@link BitUnpacker}).
 *
 * <p>Inline packing starts each block with one word that gives its width. Out-of-line packing has
 * one width in the page's metadata, and leaves a last partial block unpacked where that is smaller.
 */
final class PackedWords implements WordDecoder {
  /** In place of a width: each block states its own. */
  static final int INLINE = -1;

  private final int wordBytes;
  private final int fixedWidth;
  private final Slice buffer = new Slice();
  private byte[] unpacked = {};
  private int unpackedBlock;
  private int plainBlock;
  private int cursorBlock;
  private int cursorOffset;

  PackedWords(int wordBytes, int fixedWidth) {
    this.wordBytes = wordBytes;
    this.fixedWidth = fixedWidth;
  }

  @Override
  public int width() {
    return wordBytes;
  }

  @Override
  public void load(Slice[] buffers, int first, int count) {
    buffer.set(buffers[first].array, buffers[first].offset, buffers[first].length);
    unpackedBlock = -1;
    plainBlock = -1;
    cursorBlock = 0;
    cursorOffset = 0;
    long blocks = ((long) count + BLOCK - 1) / BLOCK;
    if (fixedWidth == INLINE) {
      buffer.require(blocks * wordBytes, "bit-packed values");
      return;
    }
    long blockBytes = BitUnpacker.packedBytes(fixedWidth);
    int rest = count % BLOCK;
    if (rest > 0 && buffer.length == (blocks - 1) * blockBytes + (long) rest * wordBytes) {
      plainBlock = count / BLOCK;
    } else {
      buffer.require(blocks * blockBytes, "bit-packed values");
    }
  }

  @Override
  public void copy(int from, int count, byte[] out, int position) {
    int done = 0;
    while (done < count) {
      int block = (from + done) / BLOCK;
      int skip = (from + done) % BLOCK;
      int take = Math.min(count - done, BLOCK - skip);
      int dst = position + done * wordBytes;
      if (block == plainBlock) {
        int start = blockStart(block);
        System.arraycopy(buffer.array, start + skip * wordBytes, out, dst, take * wordBytes);
      } else if (take == BLOCK) {
        unpack(block, out, dst);
      } else if (take == 1) {
        int width = seek(block);
        long value = BitUnpacker.get(buffer.array, blockStart(block), width, wordBytes, skip);
        LittleEndian.put(out, dst, wordBytes, value);
      } else {
        System.arraycopy(unpacked(block), skip * wordBytes, out, dst, take * wordBytes);
      }
      done += take;
    }
  }

  private byte[] unpacked(int block) {
    if (unpackedBlock != block) {
      if (unpacked.length == 0) {
        unpacked = new byte[BLOCK * wordBytes];
      }
      unpack(block, unpacked, 0);
      unpackedBlock = block;
    }
    return unpacked;
  }

  private void unpack(int block, byte[] out, int position) {
    int width = seek(block);
    BitUnpacker.unpack(buffer.array, blockStart(block), width, wordBytes, out, position);
  }

  /** Finds a block, and returns its width. */
  private int seek(int block) {
    if (fixedWidth != INLINE) {
      return fixedWidth;
    }
    if (block < cursorBlock) {
      cursorBlock = 0;
      cursorOffset = 0;
    }
    for (; cursorBlock < block; cursorBlock++) {
      cursorOffset += wordBytes + BitUnpacker.packedBytes(inlineWidth());
    }
    return inlineWidth();
  }

  /** Where the block last sought starts in the buffer's array. */
  private int blockStart(int block) {
    return buffer.offset
        + (fixedWidth == INLINE
            ? cursorOffset + wordBytes
            : block * BitUnpacker.packedBytes(fixedWidth));
  }

  private int inlineWidth() {
    buffer.require((long) cursorOffset + wordBytes, "bit-packed values");
    long width = LittleEndian.getUnsigned(buffer.array, buffer.offset + cursorOffset, wordBytes);
    if (width < 0 || width > wordBytes * 8L) {
      throw new CorruptDataException(
          "%d-bit values claim a packed width of %d".formatted(wordBytes * 8, width));
    }
    long end = (long) cursorOffset + wordBytes + BitUnpacker.packedBytes((int) width);
    buffer.require(end, "bit-packed values");
    return (int) width;
  }
}
