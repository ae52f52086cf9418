package dev.javelin.format.internal.search;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.ByteArrayDataInput;
import com.google.common.io.ByteArrayDataOutput;
import com.google.common.io.ByteStreams;
import dev.javelin.format.error.CorruptDataException;
import dev.javelin.format.error.MissingFileException;
import dev.javelin.format.error.UnsupportedFeatureException;
import dev.javelin.format.internal.column.BatchSource;
import dev.javelin.format.internal.index.IndexLookup;
import dev.javelin.format.internal.index.text.TextPartition;
import dev.javelin.format.internal.scan.RowTaker;
import dev.javelin.format.internal.scan.ScanReader;
import dev.javelin.format.internal.scan.ScanTask;
import dev.javelin.format.internal.task.TaskIo;
import dev.javelin.format.internal.text.Analyzer;
import dev.javelin.format.internal.text.TermQuery;
import dev.javelin.format.internal.text.TermWeights;
import dev.javelin.format.internal.text.TextMatcher;
import dev.javelin.format.internal.text.Token;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongUnaryOperator;
import java.util.stream.IntStream;

/**
 * Runs a {@link TextPlan}. Routing analyzes a query and looks its terms up in the whole index, so
 * every shard scores with the same weights.
 */
final class TextSearcher implements Searcher {
  /** How many more candidates than winners a phrase is first tested on. */
  private static final int SPARE_CANDIDATES = 64;

  /** A query as shards get it. */
  private record Weighed(TermQuery query, TermWeights weights) {}

  /** Keeps the best rows, whose costs are their negated scores. */
  private record Ranking(Best best) implements TextPartition.Hits {
    @Override
    public void accept(long address, float score) {
      best.offer(-score, address);
    }

    @Override
    public float threshold() {
      return (float) -best.bound();
    }
  }

  private final TextPlan plan;
  private final TaskIo io;
  private final Analyzer analyzer;

  TextSearcher(TextPlan plan, TaskIo io) {
    this.plan = plan;
    this.io = io;
    this.analyzer = new Analyzer(plan.column().analysis());
  }

  @Override
  public List<List<Probe>> route(List<byte[]> queries) {
    List<TermQuery> analyzed =
        queries.stream()
            .map(words -> TermQuery.of(new String(words, UTF_8), plan.match(), analyzer))
            .toList();
    List<Map<String, Long>> counts = plan.column().indexedCounts(analyzed, io);
    List<List<Probe>> routes = new ArrayList<>();
    for (int i = 0; i < analyzed.size(); i++) {
      byte[] probe = encode(analyzed.get(i), counts.get(i));
      int first = counts.get(i).isEmpty() ? plan.partitions().size() : 0;
      int end = analyzed.get(i).tokens().isEmpty() ? 0 : plan.shardCount();
      routes.add(IntStream.range(first, end).mapToObj(shard -> new Probe(shard, probe)).toList());
    }
    return routes;
  }

  @Override
  public List<byte[]> search(int shard, List<byte[]> probes) {
    List<Weighed> queries = probes.stream().map(this::decode).toList();
    List<Best> best = probes.stream().map(probe -> new Best(plan.k())).toList();
    if (shard < plan.partitions().size()) {
      TextShard partition = plan.partitions().get(shard);
      try {
        lookUp(partition, queries, best);
      } catch (UnsupportedFeatureException | CorruptDataException | MissingFileException e) {
        IndexLookup.passOver(io, partition.part().segment(), e);
        best = probes.stream().map(probe -> new Best(plan.k())).toList();
        scan(new ScanReader(io, partition.substitute(plan.partitions(), io)), queries, best);
      }
    } else {
      scan(new ScanReader(io, plan.scans().get(shard - plan.partitions().size())), queries, best);
    }
    return best.stream().map(Best::toBytes).toList();
  }

  @Override
  public byte[] merge(List<byte[]> answers) {
    return Best.merge(plan.k(), answers);
  }

  @Override
  public List<Winners> finish(List<byte[]> queries, List<byte[]> merged) {
    return merged.stream().map(answer -> winners(Best.of(plan.k(), answer))).toList();
  }

  @Override
  public void close() {}

  /** Of rows whose costs are their negated scores. */
  static Winners winners(Best best) {
    Best.Ranked ranked = best.sorted();
    float[] scores = new float[ranked.costs().length];
    for (int rank = 0; rank < scores.length; rank++) {
      scores[rank] = (float) -ranked.costs()[rank];
    }
    return new Winners(ranked.addresses(), new float[][] {scores});
  }

  private void scan(BatchSource rows, List<Weighed> queries, List<Best> best) {
    TextMatcher matcher = new TextMatcher(analyzer, queries.stream().map(Weighed::query).toList());
    plan.column()
        .read(
            rows,
            (utf8, from, to, address) -> {
              int count = matcher.read(utf8, from, to);
              for (int i = 0; i < count; i++) {
                int query = matcher.match(i);
                best.get(query).offer(-matcher.score(query, queries.get(query).weights()), address);
              }
            });
  }

  private void lookUp(TextShard shard, List<Weighed> queries, List<Best> best) {
    LongUnaryOperator addressOf = shard.rows().open(io);
    try (TextPartition partition = shard.part().open(io)) {
      partition.prepare(queries.stream().map(Weighed::query).toList());
      for (int i = 0; i < queries.size(); i++) {
        Weighed each = queries.get(i);
        Best found = best.get(i);
        if (plan.texts() == null) {
          partition.search(each.query(), each.weights(), addressOf, new Ranking(found));
        } else {
          Best candidates = new Best(Integer.MAX_VALUE);
          partition.search(
              each.query().inAnyOrder(), each.weights(), addressOf, new Ranking(candidates));
          confirm(plan.texts(), candidates.sorted().addresses(), each, found);
        }
      }
    }
  }

  /** A phrase scores as its words do, so the first k candidates that have it are the best. */
  private void confirm(ScanTask texts, long[] candidates, Weighed phrase, Best found) {
    int from = 0;
    while (from < candidates.length && found.size() < plan.k()) {
      int to = (int) Math.min(candidates.length, 2L * from + plan.k() + SPARE_CANDIDATES);
      long[] addresses = Arrays.copyOfRange(candidates, from, to);
      Arrays.sort(addresses);
      scan(RowTaker.byAddress(io, texts, addresses), List.of(phrase), List.of(found));
      from = to;
    }
  }

  private static byte[] encode(TermQuery query, Map<String, Long> counts) {
    ByteArrayDataOutput out = ByteStreams.newDataOutput();
    out.writeInt(query.tokens().size());
    for (Token token : query.tokens()) {
      writeTerm(out, token.term());
      out.writeInt(token.position());
    }
    out.writeInt(counts.size());
    counts.forEach(
        (term, documents) -> {
          writeTerm(out, term);
          out.writeLong(documents);
        });
    return out.toByteArray();
  }

  private Weighed decode(byte[] probe) {
    ByteArrayDataInput in = ByteStreams.newDataInput(probe);
    List<Token> tokens = new ArrayList<>();
    for (int left = in.readInt(); left > 0; left--) {
      tokens.add(new Token(readTerm(in), in.readInt()));
    }
    Map<String, Long> counts = new HashMap<>();
    for (int left = in.readInt(); left > 0; left--) {
      counts.put(readTerm(in), in.readLong());
    }
    return new Weighed(new TermQuery(tokens, plan.match()), plan.counts().weights(counts));
  }

  /** A raw token may be too long for {@code writeUTF}. */
  private static void writeTerm(ByteArrayDataOutput out, String term) {
    byte[] utf8 = term.getBytes(UTF_8);
    out.writeInt(utf8.length);
    out.write(utf8);
  }

  private static String readTerm(ByteArrayDataInput in) {
    byte[] utf8 = new byte[in.readInt()];
    in.readFully(utf8);
    return new String(utf8, UTF_8);
  }
}
