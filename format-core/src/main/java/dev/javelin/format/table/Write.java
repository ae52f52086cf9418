package dev.javelin.format.table;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.internal.arrow.ArrowInput;
import dev.javelin.format.internal.change.RowChanges;
import dev.javelin.format.internal.commit.CommitLabel;
import dev.javelin.format.internal.commit.Committer;
import dev.javelin.format.internal.commit.Rules;
import dev.javelin.format.internal.maintenance.TableConfig;
import dev.javelin.format.internal.maintenance.widen.WidenJob;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.manifest.TableLog;
import dev.javelin.format.internal.option.Options;
import dev.javelin.format.internal.overwrite.ReplacedRows;
import dev.javelin.format.internal.scan.ScanSpec;
import dev.javelin.format.internal.schema.NamePairing;
import dev.javelin.format.internal.task.ThreadRunner;
import dev.javelin.format.internal.write.KeptColumns;
import dev.javelin.format.internal.write.SchemaChange;
import dev.javelin.format.internal.write.SchemaMerge;
import dev.javelin.format.internal.write.TableWrite;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Sets up a create, append or overwrite. {@code from} writes rows and commits them as one version;
 * {@code stage} writes them and leaves the commit to {@link LanceTable#commit}. Neither closes its
 * input, and one that fails leaves no version and no file.
 */
public final class Write {
  private final TableLog log;
  private final TableWrite.Mode mode;
  private final Map<String, String> options = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final Map<String, String> properties = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  private final @Nullable Replacing replacing;
  private @Nullable String partitioning;
  private @Nullable String clustering;

  /** Checks a version, and then tells from the new fragments which of its rows go. */
  interface Replacing {
    Function<List<Fragment>, ReplacedRows> in(Manifest read);
  }

  Write(TableLog log, TableWrite.Mode mode) {
    this.log = log;
    this.mode = mode;
    replacing = null;
  }

  Write(TableLog log, Replacing replacing) {
    this.log = log;
    this.replacing = replacing;
    mode = TableWrite.Mode.APPEND;
  }

  /**
   * Partitions a new or overwritten table by terms such as {@code region}, {@code days(at)} or
   * {@code bucket(16, id)}; with none, it has no partitions. Without this call a table keeps its
   * terms, and any other write can only repeat them. Rows may come in any order.
   */
  public Write partitionBy(String... terms) {
    partitioning = String.join(", ", terms);
    return this;
  }

  /**
   * Gives a new or overwritten table the columns of {@link LanceTable#clusterBy}, or none. Without
   * this call a table keeps its columns, and any other write can only repeat them.
   */
  public Write clusterBy(String... columns) {
    clustering = String.join(", ", columns);
    return this;
  }

  /**
   * Sets an option for this write, such as {@code max_rows_per_file} or {@code mergeSchema}. Keys
   * ignore letter case, and an unknown one is refused.
   */
  public Write option(String key, String value) {
    CommitLabel.refuseUnknown(key, value, TableWrite.KEYS);
    options.put(key, value);
    return this;
  }

  /** Sets several options. */
  public Write options(Map<String, String> values) {
    values.forEach(this::option);
    return this;
  }

  /** Stores a table property with the commit. One named like an option becomes its default. */
  public Write property(String key, String value) {
    TableConfig.check(Map.of(key, Objects.requireNonNull(value, key)));
    TableConfig.refuseRules(Map.of(key, value));
    properties.put(key, value);
    return this;
  }

  /** Writes and commits the batches that a reader has yet to load. Only this thread calls it. */
  public Snapshot from(ArrowReader rows) {
    return commit(ArrowInput.of(rows));
  }

  /** Writes and commits one batch. */
  public Snapshot from(VectorSchemaRoot batch) {
    return from(List.of(batch));
  }

  /** Writes and commits batches of one schema, which several threads may read meanwhile. */
  public Snapshot from(List<VectorSchemaRoot> batches) {
    return commit(ArrowInput.of(batches, null));
  }

  /** Like {@link #from(List)}, for batches that have dictionary columns. */
  public Snapshot from(List<VectorSchemaRoot> batches, DictionaryProvider dictionaries) {
    return commit(ArrowInput.of(batches, dictionaries));
  }

  /** Commits no rows. A dictionary field has its values' type, as in {@link Snapshot#schema}. */
  public Snapshot empty(Schema schema) {
    return commit(ArrowInput.empty(schema));
  }

  /** Like {@link #from(ArrowReader)}, without the commit. */
  public StagedWrite stage(ArrowReader rows) {
    return stage(ArrowInput.of(rows));
  }

  /** Like {@link #from(VectorSchemaRoot)}, without the commit. */
  public StagedWrite stage(VectorSchemaRoot batch) {
    return stage(List.of(batch));
  }

  /** Like {@link #from(List)}, without the commit. */
  public StagedWrite stage(List<VectorSchemaRoot> batches) {
    return stage(ArrowInput.of(batches, null));
  }

  /** Like {@link #from(List, DictionaryProvider)}, without the commit. */
  public StagedWrite stage(List<VectorSchemaRoot> batches, DictionaryProvider dictionaries) {
    return stage(ArrowInput.of(batches, dictionaries));
  }

  private StagedWrite stage(ArrowInput input) {
    if (replacing != null) {
      throw new InvalidInputException("An overwrite of some rows cannot be staged. Use from(...).");
    }
    TableWrite write = resolve(input, log.findLatest());
    if (!write.label().equals(CommitLabel.NONE)) {
      throw new InvalidInputException(
          "A staged write takes no txnAppId, userMetadata or snapshot-property. Its commit is safe"
              + " to repeat as it is; to label one, use from(...).");
    }
    return new StagedWrite(write.stage(input.writeFragments(write)));
  }

  private Snapshot commit(ArrowInput input) {
    Manifest read = log.findLatest();
    Optional<WidenJob> widening =
        read != null && replacing == null && mode == TableWrite.Mode.APPEND && merges(read)
            ? WidenJob.of(log, read, widening(read, input), new ThreadRunner())
            : Optional.empty();
    TableWrite write = resolve(input, widening.map(WidenJob::preview).orElse(read));
    if (widening.isPresent()) {
      List<Fragment> fragments = input.writeFragments(write);
      return Snapshot.afterWrite(
          log, widening.get().commitWith(write, fragments, UnaryOperator.identity()));
    }
    if (replacing == null || read == null) {
      return Snapshot.afterWrite(log, write.commit(input.writeFragments(write)));
    }
    write.checkKeepsColumns();
    Function<List<Fragment>, ReplacedRows> finder = replacing.in(read);
    List<Fragment> written = input.writeFragments(write);
    ReplacedRows replaced = finder.apply(written);
    RowChanges removed;
    try {
      removed = replaced.find(log, ScanSpec.of(read.schema()), new ThreadRunner());
    } catch (RuntimeException e) {
      write.abort(written);
      throw e;
    }
    Committer committer =
        new Committer(log, read)
            .config(properties)
            .labelled(write.label())
            .reading(List.of(replaced));
    RowChanges all = new RowChanges(removed.changes(), written, 0, 0, Map.of());
    return Snapshot.afterWrite(log, all.commit(committer, log.store()).orElse(read));
  }

  private boolean merges(Manifest table) {
    return KeptColumns.merges(table, Options.of(options).withDefaults(properties));
  }

  private static SchemaChange widening(Manifest table, ArrowInput input) {
    return SchemaMerge.widening(table, input.schema(), NamePairing.ANY_CASE);
  }

  private TableWrite resolve(ArrowInput input, @Nullable Manifest base) {
    TableConfig.checkForWrite(mode, base, properties);
    Options given = Options.of(options);
    var incoming = Rules.without(input.schema());
    if (base != null && mode == TableWrite.Mode.APPEND) {
      incoming = NamePairing.ANY_CASE.respell(incoming, base.schema());
    } else if (base != null && mode != TableWrite.Mode.CREATE && KeptColumns.areAskedFor(given)) {
      Manifest wider = merges(base) ? base.withSchema(widening(base, input).schema()) : base;
      incoming =
          KeptColumns.of(wider, NamePairing.ANY_CASE.respell(incoming, base.schema()), given);
    }
    TableWrite write = TableWrite.resolve(log, mode, base, incoming, given, properties);
    write.rules().refuseAny(NamePairing.ANY_CASE.respell(input.schema(), write.schema()));
    write = partitioning == null ? write : write.partitionedBy(partitioning);
    return clustering == null ? write : write.clusteredBy(clustering);
  }
}
