package dev.javelin.format.internal.file.write;

import dev.javelin.format.internal.column.BinaryColumn;
import dev.javelin.format.internal.encoding.BitPacker;
import dev.javelin.format.internal.encoding.ByteSink;
import dev.javelin.format.internal.encoding.Compressor;
import dev.javelin.format.internal.file.Extent;
import dev.javelin.format.internal.file.FileVersion;
import dev.javelin.format.internal.proto.StructuralProto.CompressiveEncoding;
import dev.javelin.format.internal.schema.Kind;
import dev.javelin.format.internal.schema.LogicalType;
import dev.javelin.format.internal.util.LittleEndian;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The distinct values of some slots of a leaf, and the slots' keys.
 *
 * <p>Fixed-width values are stored side by side. Variable-width ones follow their offsets, which
 * follow two words of an offset's size: its bits, and where the values start. From 2.2 the whole
 * may be compressed.
 */
final class PageDictionary {
  private final Leaf leaf;
  private final Scratch scratch;
  private final BinaryColumn entries;
  private final int[] keys;
  private final int firstSlot;
  private @Nullable Extent stored;
  private CompressiveEncoding encoding = CompressiveEncoding.getDefaultInstance();

  /** {@code keys[0]} belongs to the leaf's slot {@code firstSlot}. */
  PageDictionary(Leaf leaf, Scratch scratch, BinaryColumn entries, int[] keys, int firstSlot) {
    this.leaf = leaf;
    this.scratch = scratch;
    this.entries = entries;
    this.keys = keys;
    this.firstSlot = firstSlot;
  }

  /** The dictionary of fixed-width values, or null once it has more entries than {@code limit}. */
  static @Nullable PageDictionary ofFixed(
      FixedSlice values, int firstSlot, int limit, Leaf leaf, Scratch scratch) {
    ValueDictionary dictionary = new ValueDictionary();
    int[] keys = scratch.ints(values.count());
    for (int from = 0; from < values.count(); from += ValueDictionary.BLOCK) {
      dictionary.encode(values, from, Math.min(from + ValueDictionary.BLOCK, values.count()), keys);
      if (dictionary.size() > limit) {
        return null;
      }
    }
    return new PageDictionary(leaf, scratch, dictionary.values(), keys, firstSlot);
  }

  /**
   * The entries of an encoded column that some of its slots use, in their order of appearance. The
   * slots' keys are left in the scratch's ints.
   */
  static PageDictionary ofUsed(
      BinaryColumn column, BinaryColumn all, int first, int count, Leaf leaf, Scratch scratch) {
    if (count == column.size() && !column.mayHaveNulls()) {
      // The buffer built its dictionary from just these slots.
      System.arraycopy(column.keys(), 0, scratch.ints(count), 0, count);
      return new PageDictionary(leaf, scratch, all, scratch.ints(count), 0);
    }
    int[] renumbered = new int[all.size()];
    int[] used = new int[Math.min(count, all.size())];
    int size = 0;
    boolean unchanged = true;
    int[] given = column.keys();
    int[] keys = scratch.ints(count);
    for (int i = 0; i < count; i++) {
      if (column.isNull(first + i)) {
        keys[i] = 0;
        continue;
      }
      int key = given[first + i];
      if (renumbered[key] == 0) {
        unchanged &= key == size;
        used[size] = key;
        renumbered[key] = ++size;
      }
      keys[i] = renumbered[key] - 1;
    }
    BinaryColumn entries = all;
    if (!unchanged || size < all.size()) {
      entries = new BinaryColumn();
      entries.gather(all, used, 0, size);
    }
    return new PageDictionary(leaf, scratch, entries, keys, first);
  }

  /** A copy whose keys outlast the next use of the scratch. */
  PageDictionary withOwnKeys(int count) {
    return new PageDictionary(leaf, scratch, entries, Arrays.copyOf(keys, count), firstSlot);
  }

  int size() {
    return entries.size();
  }

  BinaryValues entries() {
    return BinaryValues.of(entries, 0, entries.size());
  }

  /** Whether the keys of a dictionary field can number all entries. */
  boolean fitsKeyType() {
    Kind key = leaf.field().type().dictionaryKey();
    if (key == null || keyBytes() > 2) {
      return true;
    }
    return size() <= 1 << (8 * keyBytes() - (key.isSignedInteger() ? 1 : 0));
  }

  /** Reference readers take a dictionary field's keys as they are, so those keep their width. */
  private int keyBytes() {
    Kind key = leaf.field().type().dictionaryKey();
    return key == null ? narrowestKeyBytes(size()) : LogicalType.of(key).byteWidth();
  }

  static int narrowestKeyBytes(long entries) {
    return entries <= 1 << 8 ? 1 : entries <= 1 << 16 ? 2 : 4;
  }

  /** The keys of a page's slots, in the scratch's value buffer. */
  FixedSlice keys(LeafLevels levels) {
    int width = keyBytes();
    int count = levels.values();
    int from = levels.first() - firstSlot;
    byte[] out = scratch.values.clear().reserve((long) count * width + Long.BYTES);
    if (width == 1) {
      for (int i = 0; i < count; i++) {
        out[i] = (byte) keys[from + i];
      }
    } else {
      for (int i = 0; i < count; i++) {
        LittleEndian.putLong(out, i * width, keys[from + i]); // The next key overwrites the excess.
      }
    }
    FixedSlice values = new FixedSlice(out, 0, width, count);
    boolean[] nulls = levels.leaf().nulls();
    if (nulls != null) {
      values.fillNulls(nulls, levels.first());
    }
    return values;
  }

  /** Writes the entries on the first call, and returns where they are. */
  Extent store(PageSink sink) {
    if (stored == null) {
      ByteSink bytes = scratch.page.clear();
      encoding = putEntries(bytes);
      Compressor.Method method = leaf.hints().forDictionary(bytes.size());
      if (method != null && leaf.version().isAtLeast(FileVersion.V2_2) && bytes.size() > 128) {
        int size = scratch.compressedSize(method, bytes.array(), 0, bytes.size());
        if (size < bytes.size() - bytes.size() / 32) {
          bytes = scratch.temporary;
          encoding = Encodings.general(method, encoding);
        }
      }
      stored = sink.buffer(bytes);
    }
    return stored;
  }

  /** How {@link #store} wrote the entries. */
  CompressiveEncoding encoding() {
    return encoding;
  }

  private CompressiveEncoding putEntries(ByteSink out) {
    BinaryValues values = entries();
    if (leaf.field().kind() == Kind.BOOL) {
      BitPacker.packBooleans(values.data(), 0, size(), out);
      return Encodings.flat(1);
    }
    if (!leaf.field().kind().isVariableWidth()) {
      out.put(values.data(), 0, values.bytes());
      return Encodings.flat(8 * values.length(0));
    }
    int offsetBytes = leaf.offsetBytes();
    out.putWord(8L * offsetBytes, offsetBytes);
    out.putWord((size() + 3L) * offsetBytes, offsetBytes);
    values.putWithOffsets(offsetBytes, 0, out);
    return Encodings.variable(offsetBytes);
  }
}
