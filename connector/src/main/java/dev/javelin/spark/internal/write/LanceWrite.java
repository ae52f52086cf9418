package dev.javelin.spark.internal.write;

import dev.javelin.format.internal.commit.Committer;
import dev.javelin.format.internal.isolation.ReadSet;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.manifest.Transaction;
import dev.javelin.format.internal.write.PartitionedWriter;
import dev.javelin.format.internal.write.TableWrite;
import dev.javelin.spark.internal.hadoop.StoreHandle;
import dev.javelin.spark.internal.isolation.KnownVersions;
import dev.javelin.spark.internal.isolation.StatementReads;
import dev.javelin.spark.internal.options.SessionWrites;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.connector.metric.CustomMetric;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.write.BatchWrite;
import org.apache.spark.sql.connector.write.DataWriterFactory;
import org.apache.spark.sql.connector.write.PhysicalWriteInfo;
import org.apache.spark.sql.connector.write.Write;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A create, append or overwrite that has passed its checks, and its one commit. */
public class LanceWrite implements Write, BatchWrite, Arrangement.Asking, Labelled {

  private static final Logger LOG = LoggerFactory.getLogger(LanceWrite.class);

  private final TableWrite write;
  private final TaskWriterFactory tasks;
  private final Arrangement arrangement;
  private final Consumer<Manifest> afterCommit;

  private volatile boolean committing;
  private CustomTaskMetric[] metrics = {};

  /**
   * Takes the store of the branch that {@code write} was resolved on, and the query's columns.
   *
   * @param required what every row must match, if anything
   */
  public LanceWrite(
      TableWrite write,
      StoreHandle store,
      StructType rows,
      @Nullable RowCondition required,
      Consumer<Manifest> afterCommit) {
    this.write = write;
    this.tasks = new TaskWriterFactory(store, rows, write, required);
    this.arrangement = new Arrangement(write.spec(), write.options()).generating(write.rules());
    this.afterCommit = afterCommit;
  }

  @Override
  public Arrangement arrangement() {
    return arrangement;
  }

  @Override
  public boolean isRepeat() {
    return write.label().isRepeatIn(write.base());
  }

  @Override
  public BatchWrite toBatch() {
    return this;
  }

  @Override
  public CustomMetric[] supportedCustomMetrics() {
    return WriteMetrics.all();
  }

  @SuppressWarnings("MissingOverride") // Spark 3.5 lacks the method.
  public CustomTaskMetric[] reportDriverMetrics() {
    return metrics.clone();
  }

  @Override
  public DataWriterFactory createBatchWriterFactory(PhysicalWriteInfo info) {
    return tasks;
  }

  /** Attempts never share a file, and the driver hears one of each, so none needs permission. */
  @Override
  public boolean useCommitCoordinator() {
    return false;
  }

  @Override
  public void commit(WriterCommitMessage[] messages) {
    StatementReads reads = new StatementReads(write.log(), write.options());
    List<ReadSet> read = write.replacesRows() ? reads.ofOverwrite() : reads.ofChange(write.base());
    long rows = WrittenFragments.join(messages).stream().mapToLong(Fragment::physicalRows).sum();
    Map<String, String> record =
        StatementReads.isMerge() ? Transaction.ofStatement("MERGE", rows, 0, 0) : Map.of();
    commit(messages, committer -> committer.properties(record).reading(read));
  }

  /** Commits, with conditions or the like set by {@code setUp}. */
  public void commit(WriterCommitMessage[] messages, UnaryOperator<Committer> setUp) {
    List<Fragment> fragments = fragmentsOf(messages);
    metrics = WriteMetrics.valuesOf(messages, fragments);
    commit(() -> Optional.of(publish(fragments, setUp)));
  }

  /** Removes the fragments' files if it is certain to have failed. */
  protected Manifest publish(List<Fragment> fragments, UnaryOperator<Committer> setUp) {
    return write.commit(fragments, setUp);
  }

  final List<Fragment> fragmentsOf(WriterCommitMessage[] messages) {
    List<Fragment> fragments = WrittenFragments.join(messages);
    PartitionedWriter.checkCount(fragments, write.settings());
    return fragments;
  }

  /** Takes a commit that removes the write's files itself if it is certain to have failed. */
  final void commit(Supplier<Optional<Manifest>> commit) {
    committing = true;
    commit.get().ifPresent(this::announce);
    SessionWrites.after(write.label());
  }

  /** For a write that leaves the rows as they are. */
  protected final void commitNoRows() {
    commit(new Committer(write.log(), write.base()).labelled(write.label())::commitMark);
  }

  private void announce(Manifest committed) {
    try {
      afterCommit.accept(committed);
    } catch (Exception e) { // A failure now would invite a retry that writes the rows twice.
      LOG.warn("Version {} is committed, but cached data may be stale.", committed.version(), e);
    }
  }

  /** Removes the files of a commit that turned out not to be needed. It does not throw. */
  public void discard(WriterCommitMessage[] messages) {
    write.abort(WrittenFragments.join(messages));
  }

  /** A commit that failed has removed its files if that was safe. */
  @Override
  public void abort(WriterCommitMessage[] messages) {
    if (!committing) {
      tasks.files().remove();
    } else { // The next run must not read the cached rows that may have made this one fail.
      KnownVersions.noteLatest(write.log());
    }
  }

  @Override
  public String toString() {
    return "LanceWrite(file format " + write.fileVersion() + ")";
  }
}
