package dev.javelin.format.internal.index.text;

import java.util.Arrays;

/** A query's place in the postings of one of its terms. Only {@link #rewind} moves it back. */
final class TermCursor {
  static final int END = Integer.MAX_VALUE;

  final int row;
  final Postings postings;
  private final int[] documents;
  private final Postings.Weights weights;
  private final float idf;
  private int times;
  private double greatestScore;
  private int place;

  TermCursor(int row, Postings postings, Postings.Weights weights, float idf) {
    this.row = row;
    this.postings = postings;
    this.weights = weights;
    this.idf = idf;
    documents = postings.documents;
  }

  /** Counts one more token of the query that stands for this term. */
  void repeat() {
    times++;
    greatestScore = scaled(weights.greatest());
  }

  int size() {
    return documents.length;
  }

  int place() {
    return place;
  }

  int document() {
    return place < documents.length ? documents[place] : END;
  }

  void rewind() {
    place = 0;
  }

  int next() {
    place++;
    return document();
  }

  /** Moves to the first document from {@code target} on, and returns it. */
  int advance(int target) {
    if (document() < target) {
      int step = 1;
      while (step < documents.length - place && documents[place + step] < target) {
        place += step;
        step *= 2;
      }
      int end = (int) Math.min(documents.length, (long) place + step);
      int found = Arrays.binarySearch(documents, place + 1, end, target);
      place = found < 0 ? -found - 1 : found;
    }
    return document();
  }

  /** Whether a document from here on has the term. If so, the cursor is at it. */
  boolean has(int document) {
    return postings.mayHave(document) != 0 && advance(document) == document;
  }

  double score() {
    return scaled(weights.each()[place]);
  }

  double greatestScore() {
    return greatestScore;
  }

  /** No document from here to before {@code end} scores more. */
  double greatestScoreBefore(int end) {
    float greatest = 0;
    for (int at = place; at < documents.length && documents[at] < end; at = nextRun(at)) {
      greatest = Math.max(greatest, weights.ofRuns()[at >> Postings.RUN_BITS]);
    }
    return scaled(greatest);
  }

  /** Leaves the runs behind that cannot reach a score, even with {@code others} added. */
  int skipRunsBelow(float score, double others) {
    while (place < documents.length
        && (float) (scaled(weights.ofRuns()[place >> Postings.RUN_BITS]) + others) < score) {
      place = nextRun(place);
    }
    return document();
  }

  private static int nextRun(int at) {
    return ((at >> Postings.RUN_BITS) + 1) << Postings.RUN_BITS;
  }

  /** A double holds a sum of such floats exactly, so the order of the terms cannot matter. */
  private double scaled(float weight) {
    return times * (double) (idf * weight);
  }
}
