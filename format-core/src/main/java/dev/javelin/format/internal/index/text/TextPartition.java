package dev.javelin.format.internal.index.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.javelin.format.internal.text.Phrases;
import dev.javelin.format.internal.text.TermQuery;
import dev.javelin.format.internal.text.TermWeights;
import dev.javelin.format.internal.text.Token;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongUnaryOperator;
import java.util.function.ObjIntConsumer;
import org.roaringbitmap.RoaringBitmap;

/** One partition of a full-text index, open for one thread to answer a batch of queries. */
public final class TextPartition implements AutoCloseable {
  /** Takes the rows that match. */
  public interface Hits {
    void accept(long address, float score);

    /** Rows that score less are of no use, and may be left out. It never falls. */
    default float threshold() {
      return 0;
    }
  }

  private final PartitionFiles files;
  private final PostingCache cache;
  private final AnyTerm anyTerm = new AnyTerm();
  private final Map<String, Integer> rowsOfTerms = new HashMap<>();

  TextPartition(PartitionFiles files) {
    this.files = files;
    cache = new PostingCache(files);
  }

  /** Reads what some queries need in few requests, as far as a bound on memory allows. */
  public void prepare(List<TermQuery> queries) {
    files.decode(
        () -> {
          RoaringBitmap rows = new RoaringBitmap();
          for (TermQuery query : queries) {
            query.tokens().forEach(token -> expand(token, query, (term, row) -> rows.add(row)));
          }
          cache.load(rows);
        });
  }

  /** Adds how many documents have each term that a query stands for, but for absent terms. */
  void count(TermQuery query, Map<String, Long> counts) {
    files.decode(
        () -> {
          Map<String, Integer> rows = new HashMap<>();
          query.tokens().forEach(token -> expand(token, query, rows::put));
          rows.forEach(
              (term, row) -> counts.merge(term, (long) files.documentsWith(row), Long::sum));
        });
  }

  /**
   * Passes on the rows that match, in any order.
   *
   * @param addressOf from a stored row id to its address, or to -1 if the row may not be returned
   */
  public void search(TermQuery query, TermWeights weights, LongUnaryOperator addressOf, Hits out) {
    files.decode(new Search(query, weights, addressOf, out));
  }

  /** Passes on the terms that a token stands for here, with their rows of postings. */
  private void expand(Token token, TermQuery query, ObjIntConsumer<String> found) {
    int edits = query.match().fuzziness();
    if (edits > 0) {
      files.dictionary().walk(new NearTokens(token.term(), edits, found));
      return;
    }
    int row =
        rowsOfTerms.computeIfAbsent(
            token.term(), term -> files.dictionary().get(term.getBytes(UTF_8)));
    if (row >= 0) {
      found.accept(token.term(), row);
    }
  }

  @Override
  public void close() {
    files.close();
  }

  private final class Search implements Scored, Runnable {
    private final TermQuery query;
    private final TermWeights weights;
    private final LongUnaryOperator addressOf;
    private final Map<Integer, TermCursor> terms = new HashMap<>();

    /** For each token, the terms that it stands for. */
    private final TermCursor[][] groups;

    private final List<Positions> positions = new ArrayList<>();
    private final Hits hits;

    Search(TermQuery query, TermWeights weights, LongUnaryOperator addressOf, Hits hits) {
      if (query.match().phrase() && !files.format().hasPositions()) {
        throw new IllegalArgumentException("A phrase needs an index with positions");
      }
      this.query = query;
      this.weights = weights;
      this.addressOf = addressOf;
      this.hits = hits;
      groups = new TermCursor[query.tokens().size()][];
    }

    @Override
    public void run() {
      for (int i = 0; i < groups.length; i++) {
        groups[i] = group(query.tokens().get(i));
      }
      TermCursor[] all = terms.values().toArray(TermCursor[]::new);
      if (!query.match().needsEveryToken()) {
        anyTerm.search(all, this);
      } else if (groups.length > 0) {
        AllTerms.search(groups, all, this);
      }
    }

    private TermCursor[] group(Token token) {
      List<TermCursor> group = new ArrayList<>();
      expand(
          token, query, (term, row) -> group.add(terms.computeIfAbsent(row, r -> open(term, r))));
      group.forEach(TermCursor::repeat);
      return group.toArray(TermCursor[]::new);
    }

    private TermCursor open(String term, int row) {
      Postings postings = cache.postings(row);
      Postings.Weights each = postings.weights(files.documents(), weights.averageLength());
      return new TermCursor(row, postings, each, weights.idf(term));
    }

    @Override
    public float threshold() {
      return hits.threshold();
    }

    @Override
    public void accept(int document, float score) {
      long address = addressOf.applyAsLong(files.documents().id(document));
      if (address >= 0 && (!query.match().phrase() || groups.length == 1 || hasPhrase())) {
        hits.accept(address, score);
      }
    }

    /** A phrase is never fuzzy, so each group is one term. */
    private boolean hasPhrase() {
      int[][] places = new int[groups.length][];
      int[] counts = new int[groups.length];
      for (int i = 0; i < groups.length; i++) {
        TermCursor term = groups[i][0];
        if (positions.size() == i) {
          positions.add(cache.positions(term.row, term.postings));
        }
        places[i] = positions.get(i).at(term.place());
        counts[i] = term.postings.frequencies[term.place()];
      }
      return Phrases.occurs(places, counts, query);
    }
  }
}
