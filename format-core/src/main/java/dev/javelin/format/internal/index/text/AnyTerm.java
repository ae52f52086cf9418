package dev.javelin.format.internal.index.text;

import java.util.Arrays;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/**
 * Finds the documents with any of some terms, by block-max MaxScore. In each window of documents,
 * the weakest terms that together cannot reach the threshold are only looked up for the documents
 * of the others. A rare term's documents go first: most winners are among them, so the threshold is
 * high from the first window on, and often no window is needed.
 */
final class AnyTerm {
  private static final int WINDOW = 2048;

  private static final Comparator<TermCursor> WEAKEST_FIRST =
      Comparator.comparingDouble(TermCursor::greatestScore);

  private final double[] scores = new double[WINDOW];
  private final long[] found = new long[WINDOW / Long.SIZE];

  /** The term whose documents have been passed on already. */
  private @Nullable TermCursor done;

  void search(TermCursor[] terms, Scored out) {
    Arrays.sort(terms, WEAKEST_FIRST);
    double[] bounds = new double[terms.length + 1];
    long others = 0;
    int last = terms.length - 1;
    for (int i = 0; i < last; i++) {
      bounds[i + 1] = bounds[i] + terms[i].greatestScore();
      others += terms[i].size();
    }
    done = null;
    if (last < 1 || (long) terms[last].size() * last > others) {
      searchWindows(terms, bounds, out);
      return;
    }
    TermCursor rare = terms[last];
    for (int document = rare.document(); document != TermCursor.END; document = rare.next()) {
      complete(terms, last, bounds, document, rare.score(), out);
    }
    if ((float) bounds[last] >= out.threshold()) {
      for (TermCursor term : terms) {
        term.rewind();
      }
      done = rare;
      searchWindows(Arrays.copyOf(terms, last), bounds, out);
    }
  }

  private void searchWindows(TermCursor[] terms, double[] bounds, Scored out) {
    for (int from = advance(terms, 0); from != TermCursor.END; ) {
      int to = (int) Math.min(TermCursor.END, (long) from + WINDOW);
      int weak = 0;
      for (; weak < terms.length; weak++) {
        bounds[weak + 1] = bounds[weak] + terms[weak].greatestScoreBefore(to);
        if ((float) bounds[weak + 1] >= out.threshold()) {
          break;
        }
      }
      for (int i = weak; i < terms.length; i++) {
        gather(terms[i], from, to);
      }
      finish(terms, weak, bounds, from, out);
      from = advance(terms, to);
    }
  }

  /** Returns the first document from {@code target} on that has any of the terms. */
  static int advance(TermCursor[] terms, int target) {
    int first = TermCursor.END;
    for (TermCursor term : terms) {
      first = Math.min(first, term.advance(target));
    }
    return first;
  }

  private void gather(TermCursor term, int from, int to) {
    for (int document = term.document(); document < to; document = term.next()) {
      int slot = document - from;
      scores[slot] += term.score();
      found[slot / Long.SIZE] |= 1L << slot;
    }
  }

  /** {@code bounds[n]} is the most that the first n terms can add. */
  private void finish(TermCursor[] terms, int weak, double[] bounds, int from, Scored out) {
    for (int word = 0; word < found.length; word++) {
      for (long bits = found[word]; bits != 0; bits &= bits - 1) {
        int slot = word * Long.SIZE + Long.numberOfTrailingZeros(bits);
        double score = scores[slot];
        scores[slot] = 0;
        complete(terms, weak, bounds, from + slot, score, out);
      }
      found[word] = 0;
    }
  }

  /** Adds the first {@code weak} terms to a document's score, for as long as it can still win. */
  private void complete(
      TermCursor[] terms, int weak, double[] bounds, int document, double known, Scored out) {
    float threshold = out.threshold();
    double score = known;
    for (int left = weak; left > 0 && (float) (score + bounds[left]) >= threshold; ) {
      TermCursor term = terms[--left];
      score += term.advance(document) == document ? term.score() : 0;
    }
    if ((float) score >= threshold && (done == null || done.advance(document) != document)) {
      out.accept(document, (float) score);
    }
  }
}
