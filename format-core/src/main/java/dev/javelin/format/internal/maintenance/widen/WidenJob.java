package dev.javelin.format.internal.maintenance.widen;

import dev.javelin.format.internal.commit.Committer;
import dev.javelin.format.internal.commit.Widen;
import dev.javelin.format.internal.expr.Keys;
import dev.javelin.format.internal.layout.ClusterKey;
import dev.javelin.format.internal.layout.FragmentBounds;
import dev.javelin.format.internal.layout.PartitionField;
import dev.javelin.format.internal.layout.PartitionSpec;
import dev.javelin.format.internal.maintenance.indexing.IndexJobs;
import dev.javelin.format.internal.manifest.DataFile;
import dev.javelin.format.internal.manifest.FileLocator;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.manifest.TableLog;
import dev.javelin.format.internal.manifest.WriteAheadLog;
import dev.javelin.format.internal.option.Options;
import dev.javelin.format.internal.proto.BoundsProto.FileBounds.PartitionValue;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Kind;
import dev.javelin.format.internal.schema.LogicalType;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.internal.task.TaskRunner;
import dev.javelin.format.internal.write.SchemaChange;
import dev.javelin.format.internal.write.TableWrite;
import dev.javelin.format.internal.write.WriteSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Commits a {@link SchemaChange} that may widen columns, alone or with a write. It writes those
 * columns again where their bytes change, and each attempt to commit first catches up with the
 * fragments that others have added or changed. Indexes on them are built again afterwards.
 */
public final class WidenJob {
  private static final System.Logger LOG = System.getLogger(WidenJob.class.getName());

  private final TableLog log;
  private final Manifest read;
  private final TaskRunner runner;
  private final Widen operation;

  /** The columns to write again, in their wider types and under their old ids. */
  private final Schema rewritten;

  private final NewFiles files;
  private Set<String> suspended = Set.of();

  private WidenJob(TableLog log, Manifest read, Schema altered, TaskRunner runner) {
    this.log = log;
    this.read = read;
    this.runner = runner;
    files = new NewFiles(log.store());
    List<Field> renumbered = altered.fields().stream().filter(this::changesBytes).toList();
    Map<Integer, Integer> newIds = new TreeMap<>();
    int firstId = Math.max(read.maxFieldId(), altered.maxId()) + 1;
    new Schema(renumbered)
        .flatten()
        .forEach(each -> newIds.put(each.id(), firstId + newIds.size()));
    // A void column has no values, and one that no file holds is null.
    rewritten = new Schema(renumbered.stream().filter(c -> stored(c).kind() != Kind.NULL).toList());
    operation = new Widen(altered, newIds, this::filesFor);
    read.checkWritable();
    WriteAheadLog.checkWritable(log, read);
    operation.check(log, read);
  }

  /** Empty if the change widens nothing. It refuses what could not be committed. */
  public static Optional<WidenJob> of(
      TableLog log, Manifest read, SchemaChange change, TaskRunner runner) {
    return change.widens()
        ? Optional.of(new WidenJob(log, read, change.toOperation().schema(), runner))
        : Optional.empty();
  }

  /** Commits any change, and returns the version afterwards. */
  public static Manifest commit(
      TableLog log, Manifest read, SchemaChange change, TaskRunner runner, Committer committer) {
    return of(log, read, change, runner)
        .map(job -> job.run(committer::commit, () -> {}))
        .orElseGet(() -> committer.commit(change.toOperation()));
  }

  /** The read version with the wider columns, to plan a write on. Its rows cannot be read. */
  public Manifest preview() {
    return read.withSchema(operation.schema());
  }

  /** Commits together with an append that was resolved on the {@link #preview}. */
  public Manifest commitWith(
      TableWrite write, List<Fragment> fragments, UnaryOperator<Committer> setUp) {
    return run(
        widen -> write.commit(fragments, committer -> setUp.apply(committer).after(widen)),
        () -> write.abort(fragments));
  }

  private Manifest run(Function<Widen, Manifest> commit, Runnable undo) {
    return rebuildIndexes(files.commit(() -> filesFor(read), () -> commit.apply(operation), undo));
  }

  /** The change has landed, so a failure here only leaves an index waiting. */
  private Manifest rebuildIndexes(Manifest widened) {
    Manifest after = widened;
    for (String name : suspended) {
      try {
        new IndexJobs(log, runner).optimize(name);
        after = log.latest();
      } catch (Exception e) { // Spark throws checked exceptions undeclared.
        LOG.log(
            System.Logger.Level.WARNING,
            "Index '%s' of %s waits for optimize_indexes.".formatted(name, log.location()),
            e);
      }
    }
    return after;
  }

  private Map<Integer, DataFile> filesFor(Manifest version) {
    Set<Integer> ids = rewritten.ids();
    Function<Fragment, List<?>> homes = fragment -> fragment.homesOf(ids::contains);
    suspended = operation.outdatedIndexes(version);
    return files.offer(
        version.fragments().stream().filter(each -> !homes.apply(each).isEmpty()).toList(),
        homes,
        missing -> rewrite(version, missing));
  }

  private List<DataFile> rewrite(Manifest version, List<Fragment> fragments) {
    Set<Integer> keyIds =
        Stream.concat(
                ClusterKey.of(version).parts().stream().map(ClusterKey.Part::fieldId),
                PartitionSpec.of(version).fields().stream().map(field -> field.source().id()))
            .flatMap(id -> Stream.ofNullable(operation.newIds().get(id)))
            .collect(Collectors.toSet());
    WidenTask.Target target =
        new WidenTask.Target(
            version.schema(),
            rewritten,
            operation.renumbered(rewritten),
            version.fileVersion(),
            WriteSettings.from(Options.of(version.config())).inOneFile(),
            keyIds,
            files.jobId);
    FileLocator locator = log.locator(version);
    FragmentBounds bounds = new FragmentBounds(version);
    return runner.run(
        log.io(),
        "widen: rewriting columns of " + fragments.size() + " fragments",
        fragments.stream()
            .map(each -> new WidenTask(target, locator, each, partitionOf(each, bounds)))
            .toList());
  }

  /** The partition values that the wider types give too. Bounds may tell the others. */
  private List<PartitionValue> partitionOf(Fragment fragment, FragmentBounds bounds) {
    List<PartitionValue> kept = new ArrayList<>();
    for (Field field : rewritten.flatten().toList()) {
      LogicalType from = stored(field).type();
      LogicalType to = field.type();
      boolean integers = from.kind().isSignedInteger() && to.kind().isSignedInteger();
      for (PartitionValue value : bounds.partitionValues(fragment, field.id())) {
        boolean rehashed =
            to.kind() == Kind.INT64 && PartitionField.bucketsOf(field, value).isPresent();
        if (from.equals(to) || (integers && !rehashed)) {
          int id = Objects.requireNonNull(operation.newIds().get(field.id()));
          kept.add(value.toBuilder().setFieldId(id).build());
        }
      }
    }
    return kept;
  }

  private boolean changesBytes(Field column) {
    return column.flatten().anyMatch(field -> !sameBytes(stored(field).type(), field.type()));
  }

  /** A decimal's precision is in no page, but it decides the form of its bounds and statistics. */
  private static boolean sameBytes(LogicalType from, LogicalType to) {
    return from.equals(to)
        || (from.kind().isDecimal()
            && from.kind() == to.kind()
            && from.scale() == to.scale()
            && Keys.hasRank(from) == Keys.hasRank(to));
  }

  /** A field that the change adds stands for itself. */
  private Field stored(Field field) {
    return read.schema().byId(field.id()).orElse(field);
  }
}
