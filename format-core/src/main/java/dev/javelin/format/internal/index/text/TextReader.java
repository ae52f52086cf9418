package dev.javelin.format.internal.index.text;

import dev.javelin.format.internal.column.BinaryColumn;
import dev.javelin.format.internal.column.FixedColumn;
import dev.javelin.format.internal.expr.Predicate.HasWords;
import dev.javelin.format.internal.expr.Predicate.Leaf;
import dev.javelin.format.internal.index.EntrySource;
import dev.javelin.format.internal.index.KeptRows;
import dev.javelin.format.internal.index.RowMoves;
import dev.javelin.format.internal.index.RowSet;
import dev.javelin.format.internal.index.Segment;
import dev.javelin.format.internal.index.SegmentReader;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.task.TaskIo;
import dev.javelin.format.internal.text.Analyzer;
import dev.javelin.format.internal.text.TermCounts;
import dev.javelin.format.internal.text.TermQuery;
import dev.javelin.format.internal.text.TermWeights;
import dev.javelin.format.internal.text.TokenSink;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.LongUnaryOperator;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;

/** A full-text segment, as upkeep and {@code verify} see it. */
final class TextReader implements SegmentReader {
  /** A row's text costs a scan far more than the value that a budget reckons with. */
  private static final int POSTINGS_AN_ENTRY = 32;

  private final TextSegment stored;
  private final TaskIo io;
  private final long documents;

  /** Checks the footers of all its files. */
  TextReader(Segment segment, TaskIo io) {
    this.io = io;
    stored = TextSegment.read(segment, io);
    documents = stored.map(io, PartitionFiles::documentCount).stream().mapToLong(n -> n).sum();
  }

  @Override
  public Hits search(Leaf test, List<Fragment> fragments, long budget) {
    HasWords words = (HasWords) test;
    if (!words.analysis().equals(stored.layout().analysis())) {
      return Hits.unknown();
    }
    TermQuery query =
        words.query().match().phrase() && !stored.layout().format().hasPositions()
            ? words.query().inAnyOrder()
            : words.query();
    RowSet ids = new RowSet();
    Map<String, Long> postings = new HashMap<>();
    TermWeights any = new TermCounts().weights(Map.of());
    for (long number : stored.partitions()) {
      try (TextPartition partition = new TextPartition(stored.open(number, io))) {
        partition.count(query, postings);
        if (postings.values().stream().mapToLong(n -> n).sum() > budget * POSTINGS_AN_ENTRY) {
          return Hits.unknown();
        }
        partition.search(query, any, id -> id, (id, score) -> ids.add(id));
      }
    }
    return new Hits(ids, Segment.idsOf(fragments));
  }

  @Override
  public long size() {
    return documents;
  }

  /** Rows without tokens are no documents, so a count cannot tell. */
  @Override
  public boolean holdsDeadRows(KeptRows live) {
    LongUnaryOperator newId = live.newIds(io);
    return stored.repeatsRows(io) || stored.anyId(io, id -> newId.applyAsLong(id) == RowMoves.GONE);
  }

  /** The two sides come in different orders, so it compares sums of hashes of their tokens. */
  @Override
  public Optional<String> verify(EntrySource rows, List<Fragment> fragments, RowMoves moves) {
    if (stored.repeatsRows(io)) {
      return Optional.of("holds the old text of updated rows");
    }
    Analyzer analyzer = new Analyzer(stored.layout().analysis());
    RowSet compared = new RowSet();
    long[] difference = {0};
    rows.forEachBatch(
        io,
        batch -> {
          for (int row = 0; row < batch.rowCount(); row++) {
            long id = ((FixedColumn) batch.column(1)).getLong(row);
            compared.add(id);
            TokenSink add =
                (bytes, from, length, position) ->
                    difference[0] += hash(id, hash(bytes, from, length), position);
            int length =
                PartitionBuffer.analyze(analyzer, (BinaryColumn) batch.column(0), row, add);
            difference[0] += length * mix(id);
          }
        });
    stored.any(
        io,
        files -> {
          files.decode(() -> difference[0] -= sum(files, compared, moves));
          return false;
        });
    return difference[0] == 0
        ? Optional.empty()
        : Optional.of("holds other words than its rows have");
  }

  private long sum(PartitionFiles files, RowSet compared, RowMoves moves) {
    Documents kept = new Documents(files.documents().count());
    int[] places =
        kept.addKept(
            files.documents(),
            id -> compared.contains(moves.follow(id)) ? moves.follow(id) : RowMoves.GONE);
    long[] tokens = new long[files.tokenCount()];
    files.dictionary().walk((key, length, row) -> tokens[row] += hash(key, 0, length));
    long[] sum = {
      IntStream.range(0, kept.count()).mapToLong(i -> kept.length(i) * mix(kept.id(i))).sum()
    };
    Occurrences found = new Occurrences();
    files.forEachRow(
        (row, postings, positions) -> {
          found.setKept(postings, positions, places);
          int next = 0;
          for (int i = 0; i < found.count; i++) {
            for (int end = next + found.frequencies[i]; next < end; next++) {
              sum[0] += hash(kept.id(found.documents[i]), tokens[row], found.positions[next]);
            }
          }
        });
    return sum[0];
  }

  private long hash(long id, long token, int position) {
    return mix(mix(id) + token + (stored.layout().format().hasPositions() ? position : 0));
  }

  private static long hash(byte[] bytes, int from, int length) {
    CRC32C crc = new CRC32C();
    crc.update(bytes, from, length);
    return mix(crc.getValue());
  }

  private static long mix(long value) {
    return new SplittableRandom(value).nextLong();
  }

  @Override
  public void close() {}
}
