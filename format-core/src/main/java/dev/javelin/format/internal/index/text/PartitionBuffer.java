package dev.javelin.format.internal.index.text;

import dev.javelin.format.internal.column.BinaryColumn;
import dev.javelin.format.internal.text.Analyzer;
import dev.javelin.format.internal.text.TermTable;
import dev.javelin.format.internal.text.TokenSink;
import java.util.Arrays;
import java.util.function.LongUnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A partition that is still in memory. Each token's occurrences are varints: twice the gap to the
 * last position in the same document, or twice the gap to the last document plus 1, and then the
 * position.
 */
final class PartitionBuffer implements TokenSink {
  private static final int FIRST_BYTES = 16;
  private static final int ARRAY_OVERHEAD = 24;

  /** Where a token's state has the bytes used, the last document and the last position. */
  private static final int SIZE = 0;

  private static final int DOCUMENT = 1;
  private static final int POSITION = 2;
  private static final int STATE = 3;

  private final TextLayout layout;
  private final boolean hasPositions;
  private final TermTable tokens = new TermTable();
  private final Documents documents = new Documents(1 << 10);
  private byte[][] lists = new byte[1 << 10][];
  private int[] states = new int[STATE * lists.length];
  private long listBytes;

  /**
   * Tokens, documents and positions on their way to the lists. In a loop of their own, their misses
   * of the processor's cache overlap.
   */
  private final int[] waiting = new int[3 * 1024];

  private int waitingSize;

  /**
   * Made for the first new row, since rows that are only kept may have a tokenizer that we lack.
   */
  private @Nullable Analyzer analyzer;

  PartitionBuffer(TextLayout layout) {
    this.layout = layout;
    hasPositions = layout.format().hasPositions();
  }

  Documents documents() {
    return documents;
  }

  long memory() {
    long waitingBytes = (long) Integer.BYTES * waitingSize;
    return listBytes + waitingBytes + tokens.memory() + documents.byteSize() + 16L * lists.length;
  }

  /** Adds a row, unless it has no token. */
  void addRow(long id, BinaryColumn texts, int row) {
    if (analyzer == null) {
      analyzer = new Analyzer(layout.analysis(), tokens);
    }
    int length = analyze(analyzer, texts, row, this);
    if (length > 0) {
      documents.add(id, length);
    }
  }

  /** Returns the row's length in tokens. */
  static int analyze(Analyzer analyzer, BinaryColumn texts, int row, TokenSink sink) {
    int start = texts.start(row);
    return texts.isNull(row)
        ? 0
        : analyzer.analyze(texts.bytes(), start, start + texts.length(row), sink);
  }

  @Override
  public void token(byte[] bytes, int from, int length, int position) {
    term(tokens, tokens.add(bytes, from, length), position);
  }

  @Override
  public void term(TermTable terms, int id, int position) {
    add(id, documents.count(), position);
  }

  /** Adds the documents of a stored partition that get a new id. */
  void addKept(PartitionFiles old, LongUnaryOperator newId) {
    int[] places = documents.addKept(old.documents(), newId);
    byte[][] byRow = new byte[old.tokenCount()][];
    old.dictionary().walk((key, length, row) -> byRow[row] = Arrays.copyOf(key, length));
    old.forEachRow(
        (row, postings, positions) -> {
          int token = -1;
          for (int i = 0; i < postings.documents.length && byRow[row] != null; i++) {
            int document = places[postings.documents[i]];
            if (document >= 0) {
              token = token >= 0 ? token : tokens.add(byRow[row], 0, byRow[row].length);
              int[] found = positions.at(i);
              for (int j = 0; j < postings.frequencies[i]; j++) {
                add(token, document, found[j]);
              }
            }
          }
        });
  }

  private void add(int token, int document, int position) {
    waiting[waitingSize++] = token;
    waiting[waitingSize++] = document;
    waiting[waitingSize++] = position;
    if (waitingSize == waiting.length) {
      appendWaiting();
    }
  }

  private void appendWaiting() {
    for (int i = 0; i < waitingSize; i += 3) {
      append(waiting[i], waiting[i + 1], waiting[i + 2]);
    }
    waitingSize = 0;
  }

  private void append(int token, int document, int position) {
    int state = STATE * token;
    byte[] list = token < lists.length ? lists[token] : null;
    if (list == null || list.length - states[state + SIZE] < 2 * BlockOutput.MAX_VARINT_BYTES) {
      list = grow(token, list);
    }
    int at = states[state + SIZE];
    int gap = document + 1 - states[state + DOCUMENT];
    if (gap == 0) {
      int step = hasPositions ? position - states[state + POSITION] : 0;
      at = BlockOutput.varint(step << 1, list, at);
    } else {
      at = BlockOutput.varint(gap << 1 | 1, list, at);
      at = hasPositions ? BlockOutput.varint(position, list, at) : at;
    }
    states[state + SIZE] = at;
    states[state + DOCUMENT] = document + 1;
    states[state + POSITION] = position;
  }

  private byte[] grow(int token, byte @Nullable [] old) {
    if (token == lists.length) {
      lists = Arrays.copyOf(lists, 2 * token);
      states = Arrays.copyOf(states, STATE * lists.length);
    }
    byte[] list =
        old == null ? new byte[FIRST_BYTES] : Arrays.copyOf(old, old.length + old.length / 2 + 8);
    listBytes += list.length + (old == null ? ARRAY_OVERHEAD : -old.length);
    lists[token] = list;
    return list;
  }

  /** Writes the tokens in order, which gives the smallest dictionary. */
  void writeTo(PostingWriter postings, Dictionary dictionary) {
    appendWaiting();
    Occurrences found = new Occurrences();
    for (int token : sortedTokens()) {
      decode(token, found);
      dictionary.add(
          tokens.bytes(), tokens.start(token), tokens.length(token), postings.add(found));
    }
  }

  private void decode(int token, Occurrences found) {
    found.clear();
    BlockInput in = new BlockInput(lists[token], 0, states[STATE * token + SIZE]);
    int document = -1;
    int position = 0;
    while (in.hasMore()) {
      int code = in.varint();
      if ((code & 1) == 0) {
        position += code >>> 1;
      } else {
        document += code >>> 1;
        position = hasPositions ? in.varint() : 0;
      }
      found.add(document, position);
    }
  }

  private int[] sortedTokens() {
    byte[] bytes = tokens.bytes();
    int[] order = IntStream.range(0, tokens.size()).toArray();
    mergeSort(order.clone(), order, 0, order.length, bytes);
    return order;
  }

  /** The JDK sorts by a comparison only what is boxed. Both arrays start out equal. */
  private void mergeSort(int[] spare, int[] sorted, int from, int to, byte[] bytes) {
    if (to - from < 2) {
      return;
    }
    int middle = (from + to) >>> 1;
    mergeSort(sorted, spare, from, middle, bytes);
    mergeSort(sorted, spare, middle, to, bytes);
    for (int i = from, left = from, right = middle; i < to; i++) {
      boolean takeLeft =
          right == to || (left < middle && precedes(spare[left], spare[right], bytes));
      sorted[i] = takeLeft ? spare[left++] : spare[right++];
    }
  }

  private boolean precedes(int a, int b, byte[] bytes) {
    int first = tokens.start(a);
    int second = tokens.start(b);
    return Arrays.compareUnsigned(
            bytes, first, first + tokens.length(a), bytes, second, second + tokens.length(b))
        < 0;
  }
}
