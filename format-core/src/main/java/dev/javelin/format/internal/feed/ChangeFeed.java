package dev.javelin.format.internal.feed;

import dev.javelin.format.error.HistoryGoneException;
import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.internal.feed.ChangeTask.Part;
import dev.javelin.format.internal.feed.CommitDiff.Rewritten;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.manifest.TableLog;
import dev.javelin.format.internal.scan.FragmentRows;
import dev.javelin.format.internal.scan.ScanPlanner;
import dev.javelin.format.internal.scan.ScanSpec;
import dev.javelin.format.internal.scan.ScanTask;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Kind;
import dev.javelin.format.internal.schema.LogicalType;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.internal.schema.Unit;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Plans the rows that a range of commits changed, in the columns of the range's last version. */
public final class ChangeFeed {
  public static final Field CHANGE_TYPE =
      Field.of("_change_type", LogicalType.of(Kind.STRING)).withNullable(false);
  public static final Field COMMIT_VERSION =
      Field.of("_commit_version", LogicalType.of(Kind.INT64)).withNullable(false);

  /** Given only to a reader that names it. */
  public static final Field COMMIT_TIMESTAMP =
      Field.of("_commit_timestamp", LogicalType.timestamp(Unit.MICROSECOND, "UTC"))
          .withNullable(false);

  private final TableLog log;
  private final long from;
  private final Manifest last;

  /** The commits after {@code from}, up to and including {@code last}; 0 includes the first. */
  public ChangeFeed(TableLog log, long from, Manifest last) {
    if (from < 0 || from > last.version()) {
      throw new InvalidInputException(
          "Changes after version %d up to version %d were asked for. The first must be from 0 to %d."
              .formatted(from, last.version(), last.version()));
    }
    this.log = log;
    this.from = from;
    this.last = last;
  }

  /**
   * The version after which come the commits up to {@code last} that are later than a time; 0 if
   * all are. Times count to the microsecond, as in {@link #COMMIT_TIMESTAMP}.
   */
  public static long versionAt(TableLog log, Instant given, Manifest last) {
    Instant time = given.truncatedTo(ChronoUnit.MICROS).plusNanos(999);
    if (!last.timestamp().isAfter(time)) {
      return last.version();
    }
    log.latest(); // Refuses a missing table.
    Manifest oldest = log.version(log.versions().get(0));
    if (!oldest.timestamp().isAfter(time)) {
      return Math.min(log.asOf(time).version(), last.version());
    }
    if (oldest.version() > 1) {
      throw new HistoryGoneException(
          ("The changes of %s since %s cannot be told, because the versions before %s were cleaned"
                  + " up or are not on this branch. Start from that time or later.")
              .formatted(log.location(), given, oldest.timestamp()));
    }
    return 0;
  }

  /** Like {@link #resultSchema(Schema)}, and then these metadata columns. */
  public static Schema resultSchema(Schema projection, List<Field> metadata) {
    List<String> names = metadata.stream().map(Field::name).toList();
    List<Field> stored =
        projection.fields().stream().filter(field -> !names.contains(field.name())).toList();
    Schema usual = resultSchema(projection.withFields(stored));
    return usual.withFields(Stream.concat(usual.fields().stream(), metadata.stream()).toList());
  }

  /** What the tasks for such a result read from the table. */
  public static Schema scanned(Schema projection, List<Field> metadata) {
    Stream<Field> ofRows = metadata.stream().filter(field -> !field.equals(COMMIT_TIMESTAMP));
    return projection.withFields(Stream.concat(projection.fields().stream(), ofRows).toList());
  }

  /** The usual columns of a {@link ChangeReader}. Any may be null in rows older than it. */
  public static Schema resultSchema(Schema projection) {
    List<Field> fields = new ArrayList<>();
    projection.fields().forEach(field -> fields.add(nullable(field)));
    fields.add(CHANGE_TYPE);
    fields.add(COMMIT_VERSION);
    return projection.withFields(fields);
  }

  /** Tasks in commit order. Of the spec, the predicate and limit are not for use here. */
  public List<ChangeTask> plan(ScanSpec spec, long splitBytes) {
    Deque<List<ChangeTask>> commits = new ArrayDeque<>();
    FieldLineage lineage = new FieldLineage(spec.projection());
    for (Manifest after = last; after != null && after.version() > from; ) {
      Manifest before = after.version() == 1 ? null : previous(after);
      CommitDiff diff = new CommitDiff(log, before, after);
      FieldLineage earlier =
          before == null ? lineage : lineage.before(before, after, log.transaction(after));
      Side old = new Side(log, before == null ? after : before, earlier, spec);
      commits.addFirst(tasks(diff, old, new Side(log, after, lineage, spec), splitBytes));
      after = before;
      lineage = earlier;
    }
    return commits.stream().flatMap(List::stream).toList();
  }

  private Manifest previous(Manifest after) {
    Manifest before = log.findVersion(after.version() - 1);
    if (before == null) {
      throw new HistoryGoneException(
          ("The changes of version %d of %s cannot be told, because version %d was cleaned up or is"
                  + " not on this branch. Start from version %d or later.")
              .formatted(after.version(), log.location(), after.version() - 1, after.version()));
    }
    return before;
  }

  static List<ChangeTask> tasks(CommitDiff diff, Side old, Side now, long splitBytes) {
    long version = now.manifest.version();
    Instant time = now.manifest.timestamp();
    List<ChangeTask> tasks = new ArrayList<>();
    for (ChangeType type : ChangeType.values()) {
      if (!diff.rows(type).isEmpty()) {
        for (ScanTask scan :
            (type.isOld() ? old : now).planner().split(diff.rows(type), splitBytes)) {
          tasks.add(new ChangeTask(version, time, List.of(new Part(type, scan)), List.of()));
        }
      }
    }
    for (Rewritten rewritten : diff.rewritten()) {
      List<FragmentRows> was = List.of(new FragmentRows(rewritten.before(), rewritten.rows()));
      List<FragmentRows> is = List.of(new FragmentRows(rewritten.after(), rewritten.rows()));
      tasks.add(
          new ChangeTask(
              version,
              time,
              List.of(
                  new Part(diff.imageType(true), old.planner().task(was)),
                  new Part(diff.imageType(false), now.planner().task(is))),
              List.of(
                  old.planner(diff.columnsIn(old.manifest, rewritten)).task(was),
                  now.planner(rewritten.columns()).task(is))));
    }
    return tasks;
  }

  private static Field nullable(Field field) {
    if (field.isBlob() || field.kind() == Kind.MAP) {
      return field.withNullable(true);
    }
    return field
        .withNullable(true)
        .withChildren(field.children().stream().map(ChangeFeed::nullable).toList());
  }

  /** One version, read in the feed's columns. */
  static final class Side {
    private final TableLog log;
    private final Manifest manifest;
    private final FieldLineage lineage;
    private final ScanSpec spec;
    private @Nullable ScanPlanner planner;

    Side(TableLog log, Manifest manifest, FieldLineage lineage, ScanSpec spec) {
      this.log = log;
      this.manifest = manifest;
      this.lineage = lineage;
      this.spec = spec;
    }

    ScanPlanner planner() {
      if (planner == null) {
        planner = planner(lineage.in(manifest));
      }
      return planner;
    }

    ScanPlanner planner(Schema projection) {
      ScanSpec plain =
          ScanSpec.of(projection)
              .withBatchRows(spec.batchRows())
              .withChecksums(spec.verifyChecksums());
      return new ScanPlanner(log, manifest, plain);
    }
  }
}
