package dev.javelin.format.internal.index.text;

import java.util.Arrays;
import java.util.Comparator;

/**
 * Finds the documents with any of some terms, by block-max MaxScore: the weakest terms, which
 * together cannot reach the threshold, are only looked up for the documents of the others.
 */
final class AnyTerm {
  /** Going term by term costs each document a test for every term, which windows do not. */
  private static final int FEW_TERMS = 6;

  private static final int WINDOW = 2048;

  private static final Comparator<TermCursor> WEAKEST_FIRST =
      Comparator.comparingDouble(TermCursor::greatestScore);

  private final double[] scores = new double[WINDOW];
  private final long[] found = new long[WINDOW / Long.SIZE];

  void search(TermCursor[] terms, Scored out) {
    Arrays.sort(terms, WEAKEST_FIRST);
    double[] bounds = new double[terms.length + 1];
    if (terms.length > FEW_TERMS) {
      searchWindows(terms, bounds, out);
      return;
    }
    for (int i = 0; i < terms.length; i++) {
      bounds[i + 1] = bounds[i] + terms[i].greatestScore();
    }
    // Most winners have the strongest term, so the threshold is high before the others come.
    for (int i = terms.length - 1; i >= 0 && (float) bounds[i + 1] >= out.threshold(); i--) {
      searchTerm(terms, i, bounds, out);
    }
  }

  /** Passes on the documents whose strongest term is this one. */
  private static void searchTerm(TermCursor[] terms, int lead, double[] bounds, Scored out) {
    for (TermCursor term : terms) {
      term.rewind();
    }
    TermCursor own = terms[lead];
    float threshold = out.threshold();
    while (own.skipRunsBelow(threshold, bounds[lead]) != TermCursor.END) {
      int document = own.document();
      double most = own.score();
      for (int i = 0; i < lead; i++) {
        most += terms[i].postings.mayHave(document) * terms[i].greatestScore();
      }
      if ((float) most >= threshold && !anyHas(terms, lead + 1, document)) {
        complete(terms, lead, bounds, document, own.score(), out);
        threshold = out.threshold();
      }
      own.next();
    }
  }

  private static boolean anyHas(TermCursor[] terms, int first, int document) {
    for (int i = first; i < terms.length; i++) {
      if (terms[i].has(document)) {
        return true;
      }
    }
    return false;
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
  private static void complete(
      TermCursor[] terms, int weak, double[] bounds, int document, double known, Scored out) {
    float threshold = out.threshold();
    double score = known;
    for (int left = weak; left > 0 && (float) (score + bounds[left]) >= threshold; ) {
      TermCursor term = terms[--left];
      score += term.has(document) ? term.score() : 0;
    }
    if ((float) score >= threshold) {
      out.accept(document, (float) score);
    }
  }
}
