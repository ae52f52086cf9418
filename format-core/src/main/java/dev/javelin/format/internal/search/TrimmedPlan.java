package dev.javelin.format.internal.search;

import dev.javelin.format.internal.index.RowSet;
import dev.javelin.format.internal.scan.ScanTask;
import dev.javelin.format.internal.task.TaskIo;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Another plan's winners, without those that fail a filter, and then without the first few.
 *
 * @param filter a scan of the addresses that may stay
 */
record TrimmedPlan(SearchPlan whole, @Nullable ScanTask filter, int offset) implements SearchPlan {
  @Override
  public int shardCount() {
    return whole.shardCount();
  }

  @Override
  public long shardBytes(int shard) {
    return whole.shardBytes(shard);
  }

  @Override
  public int batchSize() {
    return whole.batchSize();
  }

  @Override
  public Searcher open(TaskIo io) {
    Searcher searcher = whole.open(io);
    return new Searcher() {
      @Override
      public List<List<Probe>> route(List<byte[]> queries) {
        return searcher.route(queries);
      }

      @Override
      public List<byte[]> search(int shard, List<byte[]> probes) {
        return searcher.search(shard, probes);
      }

      @Override
      public byte[] merge(List<byte[]> answers) {
        return searcher.merge(answers);
      }

      @Override
      public List<Winners> finish(List<byte[]> queries, List<byte[]> merged) {
        return trim(io, searcher.finish(queries, merged));
      }

      @Override
      public void close() {
        searcher.close();
      }
    };
  }

  private List<Winners> trim(TaskIo io, List<Winners> all) {
    LongPredicate passes = filter == null ? address -> true : test(io, filter, all);
    return all.stream()
        .map(
            winners ->
                winners.select(
                    IntStream.range(0, winners.size())
                        .filter(rank -> passes.test(winners.addresses()[rank]))
                        .skip(offset)
                        .toArray()))
        .toList();
  }

  private static LongPredicate test(TaskIo io, ScanTask filter, List<Winners> all) {
    RowSet found = new RowSet();
    all.forEach(winners -> Arrays.stream(winners.addresses()).forEach(found::add));
    ScanTask some = filter.withPieces(SearchScope.narrow(filter.pieces(), found));
    return new MatchedRows(some).run(io)::contains;
  }
}
