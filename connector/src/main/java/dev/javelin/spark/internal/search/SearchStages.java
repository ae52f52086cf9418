package dev.javelin.spark.internal.search;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterators;
import dev.javelin.format.internal.search.Searcher.Probe;
import dev.javelin.spark.internal.search.Message.QueryKey;
import dev.javelin.spark.internal.search.SearchTask.Asked;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.catalyst.InternalRow;
import scala.Tuple2;

/** The stages of a search, and what their tasks send to each other. */
@SuppressWarnings("serial") // The lambdas call private methods, which hold nothing to guard.
record SearchStages(SearchTask.Setup setup) implements Serializable {
  /** Bounds the probes that a task holds, where each query has one for each of many shards. */
  private static final int ROUTED_PROBES = 1 << 18;

  /** Each task searches every shard. Only a left side of too few partitions is shuffled. */
  JavaRDD<InternalRow> whole(JavaRDD<InternalRow> left, int cores) {
    if (left.getNumPartitions() >= cores) {
      return left.mapPartitions(
          rows -> {
            SearchTask task = new SearchTask(setup);
            return task.searchWhole(task.read(rows));
          });
    }
    var sent =
        left.mapPartitionsToPair(
            rows ->
                Iterators.transform(
                    new SearchTask(setup).read(rows),
                    asked -> {
                      Message message = leftRow(asked, 0);
                      return message.to(message.key().among(cores));
                    }));
    return Message.deliver(sent, cores, setup.metrics().shuffled())
        .mapPartitions(
            rows ->
                new SearchTask(setup)
                    .searchWhole(Iterators.transform(rows, row -> Asked.in(Message.from(row)))));
  }

  /**
   * Routes queries to shards, searches each shard, and then merges and fetches for each query. Left
   * rows take the same way as their probes, so the left side runs once.
   *
   * @param groups among how many tasks the shards are shared out
   * @param lanes among how many tasks the probes of one group are
   */
  JavaRDD<InternalRow> sharded(JavaRDD<InternalRow> left, int groups, int lanes, int finishers) {
    var probes = left.mapPartitionsToPair(rows -> route(rows, groups, lanes));
    var answers =
        Message.deliver(probes, groups * lanes, setup.metrics().shuffled())
            .mapPartitionsToPair(messages -> answer(messages, finishers));
    return Message.deliver(answers, finishers, setup.metrics().shuffled())
        .mapPartitions(
            messages -> {
              SearchTask task = new SearchTask(setup);
              return task.finish(new MergedAnswers(task.searcher(), Message.sorted(messages)));
            });
  }

  private Iterator<Tuple2<Integer, InternalRow>> route(
      Iterator<InternalRow> rows, int groups, int lanes) {
    SearchTask task = new SearchTask(setup);
    int most = Math.max(1, ROUTED_PROBES / task.plan().shardCount());
    return Chunks.of(
        task.batches(task.read(rows), most),
        batch -> {
          Iterator<List<Probe>> routes = task.searcher().route(Asked.queries(batch)).iterator();
          return Chunks.of(
              batch.iterator(),
              asked ->
                  send(asked, asked.query() == null ? List.of() : routes.next(), groups, lanes));
        });
  }

  private Iterator<Tuple2<Integer, InternalRow>> send(
      Asked asked, List<Probe> probes, int groups, int lanes) {
    setup.metrics().probes().add(probes.size());
    Message row = leftRow(asked, probes.size());
    QueryKey key = row.key();
    return IntStream.rangeClosed(0, probes.size())
        .mapToObj(
            i -> {
              if (i == probes.size()) {
                return row.to(key.among(groups * lanes));
              }
              Probe probe = probes.get(i);
              return new Message(key, probe.shard(), 0, probe.bytes(), null)
                  .to(probe.shard() % groups * lanes + key.among(lanes));
            })
        .iterator();
  }

  private static Message leftRow(Asked asked, int probes) {
    QueryKey key = QueryKey.of(TaskContext.getPartitionId(), asked.query());
    return new Message(key, Message.LEFT_ROW, probes, asked.query(), asked.row());
  }

  /** Holds probes back until a batch is full, and passes left rows on at once. */
  private Iterator<Tuple2<Integer, InternalRow>> answer(
      Iterator<InternalRow> messages, int finishers) {
    Waiting waiting = new Waiting(new SearchTask(setup));
    Iterator<Message> sent =
        new Chunks<>(
            () -> messages.hasNext() || waiting.bytes > 0,
            () -> {
              while (messages.hasNext()) {
                Message message = Message.from(messages.next());
                if (message.isLeftRow()) {
                  return List.of(message).iterator();
                } else if (waiting.fillsWith(message)) {
                  break;
                }
              }
              return waiting.answerAll();
            });
    return Iterators.transform(sent, each -> each.to(each.key().among(finishers)));
  }

  /** The probes that a task has yet to answer. */
  private static final class Waiting {
    private final SearchTask task;
    private Map<Integer, List<Message>> byShard = new TreeMap<>();
    private long bytes;

    Waiting(SearchTask task) {
      this.task = task;
    }

    boolean fillsWith(Message probe) {
      List<Message> probes = byShard.computeIfAbsent(probe.shard(), shard -> new ArrayList<>());
      probes.add(probe);
      bytes += SearchTask.sizeOf(probe.bytes());
      return probes.size() >= task.plan().batchSize() || bytes >= SearchTask.BATCH_BYTES;
    }

    Iterator<Message> answerAll() {
      Iterator<List<Message>> shards = byShard.values().iterator();
      byShard = new TreeMap<>();
      bytes = 0;
      return Chunks.of(shards, this::answer);
    }

    private Iterator<Message> answer(List<Message> probes) {
      int shard = probes.get(0).shard();
      List<byte[]> answers =
          task.searcher()
              .search(shard, probes.stream().map(probe -> requireNonNull(probe.bytes())).toList());
      return IntStream.range(0, probes.size())
          .mapToObj(i -> new Message(probes.get(i).key(), shard, 0, answers.get(i), null))
          .iterator();
    }
  }
}
