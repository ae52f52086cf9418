package dev.javelin.format.internal.index.text;

import dev.javelin.format.internal.util.LittleEndian;
import java.util.Arrays;
import java.util.Objects;
import java.util.zip.CRC32C;

/**
 * A sorted map from tokens to numbers, in version 3 of the format of the Rust crate {@code fst}.
 * Immutable. Bad bytes give an {@link IndexOutOfBoundsException}.
 *
 * <p>Two u64 come first: the version and 0. Nodes follow, children before parents. Last come the
 * u64 count of keys, the u64 address of the root, and a u32 checksum. A key's value is the sum of
 * the outputs on its path. Address 0 is the node that only ends a key.
 *
 * <p>A node's address is that of its last byte, and it is read backwards. That byte's top bits are
 * 11 for one edge to the node just before, 10 for one edge, and otherwise 0 and whether a key ends
 * here. Its low six bits are the single edge's label as a place in {@link #COMMON}, or the count of
 * edges; if they are 0, that has the next byte. Then come a byte with the widths of targets and
 * outputs, a table of 256 bytes if there are over 32 edges, the labels, the targets as distances
 * from the node's start, the outputs, and the output of the key that ends here.
 */
final class Fst {
  static final int VERSION = 3;
  static final int LABELS = 256;
  static final int MAX_UNTABLED_EDGES = 32;
  static final int LOW_BITS = 0x3F;
  static final int FINAL = 0x40;
  static final int SINGLE = 0x80;
  static final int ADJACENT = 0xC0;
  static final String COMMON = "te/oasripcnw.hlm-du012g=:bf3y5&_4v9678k%?xCDASFIBEjPTzRNM+LOqHG";

  private static final int FOOTER_BYTES = 20;

  /** Sees the keys in order. The array is reused. */
  interface Visitor {
    /** Whether to look at the keys that start so. It is asked of each prefix, a byte at a time. */
    default boolean enter(byte[] prefix, int length) {
      return true;
    }

    void accept(byte[] key, int length, int value);
  }

  private final byte[] bytes;
  private final int root;

  Fst(byte[] bytes) {
    this.bytes = bytes;
    long version = LittleEndian.getLong(bytes, 0);
    if (version != VERSION) {
      throw TextLayout.unknown("a dictionary of version " + version);
    }
    root = (int) LittleEndian.getLong(bytes, bytes.length - FOOTER_BYTES + Long.BYTES);
  }

  static int checksum(byte[] bytes, int length) {
    CRC32C crc = new CRC32C();
    crc.update(bytes, 0, length);
    return Integer.rotateRight((int) crc.getValue(), 15) + 0xA282EAD8;
  }

  /** Lance accepts a checksum of 0. */
  boolean isIntact() {
    int end = bytes.length - Integer.BYTES;
    int stored = LittleEndian.getInt(bytes, end);
    return stored == 0 || stored == checksum(bytes, end);
  }

  int byteSize() {
    return bytes.length;
  }

  /** The value of a key, or -1. */
  int get(byte[] key) {
    Node node = new Node().read(root);
    int value = 0;
    for (byte label : key) {
      int edge = 0;
      while (edge < node.edges && node.label(edge) != label) {
        edge++;
      }
      if (edge == node.edges) {
        return -1;
      }
      value += node.output(edge);
      node.read(node.target(edge));
    }
    return node.isFinal ? value + node.finalOutput() : -1;
  }

  /** No recursion, since a token may be as long as a row. */
  void walk(Visitor visitor) {
    long keysLeft = LittleEndian.getLong(bytes, bytes.length - FOOTER_BYTES);
    byte[] key = new byte[64];
    int[] addresses = new int[key.length];
    int[] nextEdges = new int[key.length];
    int[] values = new int[key.length];
    addresses[0] = root;
    Node node = new Node();
    int depth = 0;
    while (depth >= 0) {
      node.read(addresses[depth]);
      int edge = nextEdges[depth];
      if (edge == 0 && node.isFinal) {
        Objects.checkIndex(--keysLeft, Long.MAX_VALUE);
        visitor.accept(key, depth, values[depth] + node.finalOutput());
      }
      for (; edge < node.edges; edge++) {
        key[depth] = node.label(edge);
        if (visitor.enter(key, depth + 1)) {
          break;
        }
      }
      if (edge == node.edges) {
        depth--;
        continue;
      }
      nextEdges[depth++] = edge + 1;
      if (depth == key.length) {
        key = Arrays.copyOf(key, 2 * depth);
        addresses = Arrays.copyOf(addresses, key.length);
        nextEdges = Arrays.copyOf(nextEdges, key.length);
        values = Arrays.copyOf(values, key.length);
      }
      addresses[depth] = node.target(edge);
      nextEdges[depth] = 0;
      values[depth] = values[depth - 1] + node.output(edge);
    }
  }

  /** A movable view of one node. Each run of values is known by where it ends. */
  private final class Node {
    boolean isFinal;
    int edges;
    private int state;
    private byte singleLabel;
    private int labelsEnd;
    private int targetsEnd;
    private int outputsEnd;
    private int start;
    private int targetBytes;
    private int outputBytes;

    Node read(int address) {
      state = address == 0 ? FINAL : bytes[address] & 0xFF;
      isFinal = (state & ADJACENT) == FINAL;
      edges = 0;
      targetBytes = 0;
      outputBytes = 0;
      if (address == 0) {
        return this;
      }
      int low = state & LOW_BITS;
      int at = low == 0 ? address - 1 : address;
      if (state >= SINGLE) {
        edges = 1;
        singleLabel = low == 0 ? bytes[at] : (byte) COMMON.charAt(low - 1);
      } else {
        edges = low != 0 ? low : bytes[at] == 1 ? LABELS : bytes[at] & 0xFF;
      }
      if (state < ADJACENT) {
        at--;
        targetBytes = (bytes[at] & 0xFF) >> 4;
        outputBytes = bytes[at] & 0xF;
      }
      labelsEnd = edges > MAX_UNTABLED_EDGES ? at - LABELS : at;
      targetsEnd = state >= SINGLE ? at : labelsEnd - edges;
      outputsEnd = targetsEnd - edges * targetBytes;
      start = outputsEnd - (isFinal ? edges + 1 : edges) * outputBytes;
      return this;
    }

    byte label(int edge) {
      return state >= SINGLE ? singleLabel : bytes[labelsEnd - 1 - edge];
    }

    /** Always before this node, so every walk ends. */
    int target(int edge) {
      int distance =
          state >= ADJACENT ? 1 : number(targetsEnd - (edge + 1) * targetBytes, targetBytes);
      return distance == 0 ? 0 : Objects.checkIndex(start - distance, start);
    }

    int output(int edge) {
      return number(outputsEnd - (edge + 1) * outputBytes, outputBytes);
    }

    int finalOutput() {
      return number(start, outputBytes);
    }

    private int number(int at, int width) {
      return (int) LittleEndian.getUnsigned(bytes, at, width);
    }
  }
}
