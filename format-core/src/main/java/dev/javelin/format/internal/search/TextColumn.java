package dev.javelin.format.internal.search;

import com.google.common.collect.Lists;
import dev.javelin.format.error.SchemaMismatchException;
import dev.javelin.format.internal.column.Batch;
import dev.javelin.format.internal.column.BatchSource;
import dev.javelin.format.internal.column.BinaryColumn;
import dev.javelin.format.internal.column.FixedColumn;
import dev.javelin.format.internal.expr.FieldPath;
import dev.javelin.format.internal.expr.Predicate;
import dev.javelin.format.internal.expr.Predicates;
import dev.javelin.format.internal.index.Segment;
import dev.javelin.format.internal.index.WaitingIndex;
import dev.javelin.format.internal.index.text.TextIndex;
import dev.javelin.format.internal.index.text.TextKind;
import dev.javelin.format.internal.manifest.FragmentReuse;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.manifest.TableLog;
import dev.javelin.format.internal.option.Options;
import dev.javelin.format.internal.scan.FragmentRows;
import dev.javelin.format.internal.scan.MetadataColumn;
import dev.javelin.format.internal.scan.ScanPlanner;
import dev.javelin.format.internal.scan.ScanReader;
import dev.javelin.format.internal.scan.ScanSpec;
import dev.javelin.format.internal.scan.ScanTask;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Kind;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.internal.task.Task;
import dev.javelin.format.internal.task.TaskIo;
import dev.javelin.format.internal.task.TaskRunner;
import dev.javelin.format.internal.text.Analysis;
import dev.javelin.format.internal.text.TermCounts;
import dev.javelin.format.internal.text.TermQuery;
import dev.javelin.format.internal.text.TermWeights;
import dev.javelin.format.internal.text.TextMatch;
import java.io.Serializable;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A column of strings in one version, and how its words are found.
 *
 * @param projection the column, in the structs around it, and the rows' addresses
 * @param analysis its index's, or else the default, so that a default index changes no match
 */
public record TextColumn(
    Field field, Schema projection, Analysis analysis, @Nullable TextIndex index)
    implements Serializable {
  /** A count of less is over before a job would have started. */
  private static final long LOCAL_COUNT_BYTES = 1 << 20;

  private static final long COUNT_TASK_BYTES = 64 << 20;
  private static final int MAX_VOCABULARIES = 16;

  /** Takes the rows that are not null. */
  interface Texts {
    void accept(byte[] utf8, int from, int to, long address);
  }

  private record CountTask(TextColumn column, ScanTask rows, @Nullable List<TermQuery> queries)
      implements Task<TermCounts> {
    @Override
    public TermCounts run(TaskIo io) {
      TermCounts counts = new TermCounts();
      TermCounts.Counter counter = counts.new Counter(column.analysis(), queries);
      column.read(
          new ScanReader(io, rows), (utf8, from, to, address) -> counter.add(utf8, from, to));
      return counts;
    }
  }

  /** Refuses an index whose tokenizer we lack, since ours would find other rows. */
  public static TextColumn of(TableLog log, Manifest manifest, Field field) {
    check(manifest.schema(), field);
    TextIndex index = TextIndex.on(field, log, manifest, log.io());
    Field column = manifest.schema().select(id -> id == field.id()).field(0);
    return new TextColumn(
        field,
        Schema.of(column, MetadataColumn.ROW_ADDRESS.field()),
        index == null ? awaitedAnalysis(manifest, field) : index.analysis(),
        index);
  }

  /** The text indexes that an overwrite left to be built. Their settings hold meanwhile. */
  static Stream<WaitingIndex> awaited(Manifest manifest) {
    return WaitingIndex.of(manifest).values().stream()
        .filter(index -> index.type().kind() instanceof TextKind);
  }

  private static Analysis awaitedAnalysis(Manifest manifest, Field field) {
    return awaited(manifest)
        .filter(index -> index.field().id() == field.id())
        .map(index -> TextKind.analysisOf(Options.of(index.options())))
        .findFirst()
        .orElse(Analysis.DEFAULT);
  }

  public static boolean holdsText(Field field) {
    return !field.isBlob() && (field.kind() == Kind.STRING || field.kind() == Kind.LARGE_STRING);
  }

  static void check(Schema schema, Field field) {
    if (!holdsText(field)) {
      throw new SchemaMismatchException(
          field.name(),
          "Column '%s' is of type %s, and only strings can be searched for words."
              .formatted(field.name(), field.type()));
    }
    FieldPath.of(schema, field.id()); // Refuses a field inside a list.
  }

  public Predicate matching(String query, TextMatch match) {
    return Predicates.hasWords(field, analysis, query, match);
  }

  /** The weights of one query's terms, among all the version's rows. They are serializable. */
  public TermWeights weights(TableLog log, Manifest manifest, TaskRunner runner, TermQuery query) {
    List<TermQuery> queries = List.of(query);
    return count(log, manifest, runner, queries).weights(indexedCounts(queries, log.io()).get(0));
  }

  /** For each query, how many documents of the index have each of its terms. */
  List<Map<String, Long>> indexedCounts(List<TermQuery> queries, TaskIo io) {
    return index == null ? Collections.nCopies(queries.size(), Map.of()) : index.count(queries, io);
  }

  TermCounts indexedTotals() {
    TermCounts counts = new TermCounts();
    if (index != null) {
      counts.addIndexed(index.documents(), index.tokens());
    }
    return counts;
  }

  /**
   * The index's totals, and a count of the rows that it lacks. No filter applies, so a row has the
   * same score under every filter, and whether it is indexed or not.
   *
   * @param queries null if they are not known yet, and so every term is counted
   */
  TermCounts count(
      TableLog log, Manifest manifest, TaskRunner runner, @Nullable List<TermQuery> queries) {
    TermCounts counts = indexedTotals();
    Set<Integer> indexed = new HashSet<>();
    if (index != null) {
      FragmentReuse reuse = FragmentReuse.read(log, manifest);
      index
          .segments()
          .forEach(
              part ->
                  Segment.covered(part.metadata(), manifest, reuse)
                      .forEach(fragment -> indexed.add(fragment.id())));
    }
    List<FragmentRows> rest =
        manifest.fragments().stream()
            .filter(fragment -> fragment.liveRows() > 0 && !indexed.contains(fragment.id()))
            .map(FragmentRows::all)
            .toList();
    ScanPlanner planner = new ScanPlanner(log, manifest, ScanSpec.of(projection));
    ScanTask whole = planner.task(rest);
    TextColumn unindexed = new TextColumn(field, projection, analysis, null);
    if (whole.estimatedBytes() <= LOCAL_COUNT_BYTES && rest.size() <= TaskRunner.MIN_ITEMS_A_TASK) {
      counts.addAll(new CountTask(unindexed, whole, queries).run(log.io()));
      return counts;
    }
    long share =
        Math.max(
            LOCAL_COUNT_BYTES,
            whole.estimatedBytes() / runner.parallelism() + ScanPlanner.OPEN_COST_BYTES);
    List<CountTask> tasks =
        planner.split(rest, Math.min(COUNT_TASK_BYTES, share)).stream()
            .map(rows -> new CountTask(unindexed, rows, queries))
            .toList();
    // Whole vocabularies are large, so only a few come back at once.
    int together =
        queries == null
            ? Math.min(runner.parallelism(), MAX_VOCABULARIES)
            : Math.max(1, tasks.size());
    for (List<CountTask> some : Lists.partition(tasks, together)) {
      runner.run(log.io(), "Count the words of " + field.name(), some).forEach(counts::addAll);
    }
    return counts;
  }

  /** Reads rows of the {@link #projection} to their end, and closes them. */
  void read(BatchSource rows, Texts texts) {
    FieldPath path = FieldPath.of(projection, field.id());
    try (rows) {
      while (rows.next()) {
        Batch batch = rows.batch();
        BinaryColumn values = (BinaryColumn) path.column(batch);
        FixedColumn addresses = (FixedColumn) batch.column(1);
        boolean[] nulls = new boolean[batch.rowCount()];
        path.findNulls(batch, 0, nulls.length, nulls);
        for (int row = 0; row < nulls.length; row++) {
          if (!nulls[row]) {
            int start = values.start(row);
            texts.accept(values.bytes(), start, start + values.length(row), addresses.getLong(row));
          }
        }
      }
    }
  }
}
