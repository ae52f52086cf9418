package dev.javelin.format.internal.index;

import dev.javelin.format.internal.expr.Predicate.Leaf;
import dev.javelin.format.internal.file.FileVersion;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.manifest.IndexMetadata;
import dev.javelin.format.internal.option.Options;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.task.TaskIo;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * All that Javelin knows of one kind of index. No other code asks which kind a segment is. The
 * defaults describe a kind that we only carry along: it is listed, can be dropped, and loses the
 * fragments whose rows move.
 *
 * <p>A kind has no state, and travels with the tasks that use it. {@link IndexKinds} lists them.
 */
public interface IndexKind extends Serializable {
  /** What a user passes to create an index: one of a kind's types, and its options. */
  record Definition(String type, Map<String, String> options) {}

  /** As {@link IndexMetadata#kind} calls its segments. */
  String name();

  /**
   * Whether this version of its files is known to name rows by their row ids, and so to follow
   * stable ones wherever they move. Otherwise it holds addresses in any table.
   */
  default boolean holdsRowIds(int formatVersion) {
    return false;
  }

  /** Why it cannot index a field, and what to do; empty if it can. */
  default Optional<String> refusal(Field field) {
    return Optional.empty();
  }

  /** The types under which users create it. With none, Javelin does not build it. */
  default List<String> types() {
    return List.of();
  }

  /** The keys of its own options. */
  default List<String> options() {
    return List.of();
  }

  /** Starts a new index of one of its {@link #types}. It refuses bad options, and does no I/O. */
  default IndexBuilder builder(String type, Field field, Options options) {
    throw new UnsupportedOperationException(name());
  }

  /** Makes further segments with the settings of this one, and its trained model if it has one. */
  default IndexBuilder builderLike(Segment segment, TaskIo io) {
    throw new UnsupportedOperationException(name());
  }

  /**
   * How to create an index like this one on other rows, after an overwrite. It leaves out what was
   * chosen from the number of rows.
   */
  default Definition definition(Segment segment, TaskIo io) {
    return new Definition(types().get(0), Map.of());
  }

  /**
   * How to train an index again as it is. Empty unless it has a model, which may repeat values of
   * the rows that it was trained on.
   */
  default Optional<Definition> retraining(Segment segment, TaskIo io) {
    return Optional.empty();
  }

  /**
   * Whether some release of Lance mishandles an index of several segments. One that has a single
   * segment then gets its new rows merged into it.
   */
  default boolean prefersOneSegment() {
    return false;
  }

  /**
   * Whether it keeps each fragment apart, and is cheap to build. A compaction then indexes the
   * fragments that it wrote, and erasure reads only those with deleted rows.
   */
  default boolean summarizesFragments() {
    return false;
  }

  /** Those of an open segment's fragments that its files are of use for. */
  default List<Fragment> described(Segment segment, List<Fragment> covered, TaskIo io) {
    return covered;
  }

  /** Whether {@link #open} understands a segment with this version and these details. */
  default boolean reads(IndexMetadata index) {
    return false;
  }

  /**
   * False for a segment that it {@link #reads}, whose files turn out to be of an unknown form. That
   * is no damage, so it is only carried along.
   */
  default boolean understands(Segment segment, TaskIo io) {
    return true;
  }

  /** Whether {@link SegmentReader#search} can answer this test of the indexed field. */
  default boolean claims(Leaf test) {
    return false;
  }

  /** Opens a segment that {@link Segment#isReadable}, on the driver or in a task. */
  default SegmentReader open(Segment segment, TaskIo io) {
    throw new UnsupportedOperationException(name());
  }

  /** Whether {@link #remap} can give this segment's rows other addresses. */
  default boolean canRemap(Segment segment, TaskIo io) {
    return false;
  }

  /** The work that writes a segment again for rows that have moved. */
  default SegmentJob remap(KeptRows rows, FileVersion version, TaskIo io) {
    throw new UnsupportedOperationException(name());
  }

  /**
   * Whether a compaction indexes the rows again that {@link #remap} could not follow, as after a
   * sort, since searches without them would cost too much.
   */
  default boolean regainsRows() {
    return false;
  }

  /**
   * Whether {@link #remap} leaves out all other rows. If not, the segment goes on naming their old
   * fragments, since only then does Lance mask them.
   */
  default boolean remapDropsRows() {
    return false;
  }
}
