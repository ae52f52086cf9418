package dev.javelin.format.internal.search;

import dev.javelin.format.internal.index.ivf.IvfSegment;
import dev.javelin.format.internal.schema.Kind;
import dev.javelin.format.internal.search.Router.Visit;
import dev.javelin.format.internal.task.TaskIo;
import dev.javelin.format.internal.util.LittleEndian;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * The steps of a {@link VectorPlan}. A scan's probe is the query. That of an index's shard is a
 * count of visits, each one's vector and partition (inverted if far), and then the query. No visit
 * at all means that the router could not read the segment.
 */
final class VectorSearcher implements Searcher {
  private final VectorPlan plan;
  private final VectorQuery search;
  private final TaskIo io;

  VectorSearcher(VectorPlan plan, TaskIo io) {
    this.plan = plan;
    this.search = plan.search();
    this.io = io;
  }

  @Override
  public List<List<Probe>> route(List<byte[]> queries) {
    List<List<Probe>> probes = new ArrayList<>();
    for (byte[] query : queries) {
      List<Probe> own = new ArrayList<>();
      for (int shard = 0; shard < plan.scans().size(); shard++) {
        own.add(new Probe(shard, query));
      }
      probes.add(own);
    }
    VectorPlan.Index index = plan.index();
    if (index == null) {
      return probes;
    }
    List<QueryVector> vectors = decode(queries);
    int firstShard = plan.scans().size();
    for (SearchedSegment segment : index.segments()) {
      int count = index.effort().probes(search.tuning(), segment.filled());
      List<List<Visit>> visits = new ArrayList<>();
      SearchedSegment.use(
          segment.rows().segment(),
          io,
          files -> visits.addAll(new Router(files).route(vectors, query -> count)));
      for (int query = 0; query < queries.size(); query++) {
        Map<Integer, List<Visit>> byShard =
            visits.isEmpty() ? Map.of(0, List.of()) : byShard(segment, visits.get(query));
        for (Map.Entry<Integer, List<Visit>> shard : byShard.entrySet()) {
          probes
              .get(query)
              .add(
                  new Probe(
                      firstShard + shard.getKey(), toProbe(shard.getValue(), queries.get(query))));
        }
      }
      firstShard += segment.shardStarts().length;
    }
    return probes;
  }

  @Override
  public List<byte[]> search(int shard, List<byte[]> probes) {
    if (shard < plan.scans().size()) {
      return ExactScan.run(io, search, plan.scans().get(shard), decode(probes), search.wanted())
          .stream()
          .map(nearest -> new Candidates(nearest, plan.depth()).toBytes())
          .toList();
    }
    SearchedSegment segment = plan.segmentOf(shard);
    List<Candidates> found = probes.stream().map(probe -> candidates(List.of())).toList();
    if (!SearchedSegment.use(
        segment.rows().segment(), io, files -> visit(files, segment, probes, found))) {
      found.forEach(Candidates::setDamaged);
    }
    return found.stream().map(Candidates::toBytes).toList();
  }

  @Override
  public byte[] merge(List<byte[]> answers) {
    return answers.size() == 1 ? answers.get(0) : candidates(answers).toBytes();
  }

  @Override
  public List<Winners> finish(List<byte[]> queries, List<byte[]> merged) {
    List<Candidates> found = merged.stream().map(answer -> candidates(List.of(answer))).toList();
    VectorPlan.Index index = plan.index();
    List<Best> nearest =
        index == null
            ? found.stream().map(Candidates::measured).toList()
            : new Settling(io, search, index).finish(decode(queries), found);
    return nearest.stream().map(this::winners).toList();
  }

  @Override
  public void close() {}

  private static Map<Integer, List<Visit>> byShard(SearchedSegment segment, List<Visit> visits) {
    Map<Integer, List<Visit>> byShard = new HashMap<>();
    for (Visit visit : visits) {
      byShard
          .computeIfAbsent(segment.shardOf(visit.partition()), s -> new ArrayList<>())
          .add(visit);
    }
    return byShard;
  }

  private static byte[] toProbe(List<Visit> visits, byte[] query) {
    byte[] bytes = new byte[Integer.BYTES * (1 + 2 * visits.size()) + query.length];
    ByteBuffer out = LittleEndian.wrap(bytes, 0, bytes.length).putInt(visits.size());
    for (Visit visit : visits) {
      out.putInt(visit.vector()).putInt(visit.far() ? ~visit.partition() : visit.partition());
    }
    out.put(query);
    return bytes;
  }

  private void visit(
      IvfSegment files, SearchedSegment segment, List<byte[]> probes, List<Candidates> found) {
    Effort effort = Objects.requireNonNull(plan.index()).effort();
    PartitionScan scan = new PartitionScan(io, files, segment, search);
    for (int i = 0; i < probes.size(); i++) {
      byte[] probe = probes.get(i);
      ByteBuffer in = LittleEndian.wrap(probe, 0, probe.length);
      List<Visit> visits = new ArrayList<>();
      for (int left = in.getInt(); left > 0; left--) {
        int vector = in.getInt();
        int partition = in.getInt();
        visits.add(new Visit(vector, partition < 0 ? ~partition : partition, partition < 0));
      }
      if (visits.isEmpty()) {
        found.get(i).setDamaged();
      }
      scan.add(
          new QueryVector(probe, in.position(), search.itemKind()), effort, visits, found.get(i));
    }
    scan.run();
  }

  private Candidates candidates(List<byte[]> answers) {
    return Candidates.merge(search.wanted(), plan.depth(), answers);
  }

  private List<QueryVector> decode(List<byte[]> queries) {
    Kind kind = search.itemKind();
    return queries.stream().map(bytes -> new QueryVector(bytes, 0, kind)).toList();
  }

  private Winners winners(Best nearest) {
    Best.Ranked ranked = nearest.sorted();
    int count = ranked.costs().length;
    while (count > 0 && search.tuning().isTooFar(ranked.costs()[count - 1])) {
      count--;
    }
    float[] distances = new float[count];
    for (int i = 0; i < count; i++) {
      distances[i] = (float) ranked.costs()[i];
    }
    return new Winners(Arrays.copyOf(ranked.addresses(), count), new float[][] {distances});
  }
}
