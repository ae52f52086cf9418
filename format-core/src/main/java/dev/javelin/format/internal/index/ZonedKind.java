package dev.javelin.format.internal.index;

import dev.javelin.format.error.CorruptDataException;
import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.error.InvalidOptionException;
import dev.javelin.format.error.MissingFileException;
import dev.javelin.format.error.UnsupportedFeatureException;
import dev.javelin.format.internal.column.Batch;
import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.expr.Predicate.InSet;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.manifest.IndexMetadata;
import dev.javelin.format.internal.option.Options;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Kind;
import dev.javelin.format.internal.schema.LogicalType;
import dev.javelin.format.internal.task.TaskIo;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.roaringbitmap.RoaringBitmap;

/**
 * The kinds that keep a summary of each <em>zone</em>, a range of one fragment's stored rows. Their
 * one file has a row for each zone: the kind's own columns, and {@code fragment_id}, {@code
 * zone_start} and {@code zone_length} (uint64). They hold addresses in any table.
 */
interface ZonedKind extends OrderedKind {
  /** In our files, at least how many rows the zones were built from. Lance's update drops it. */
  String ROWS = "javelin:rows";

  /**
   * The version that we give the same files where row ids are stable, so that Lance passes them
   * over. Lance 7 and pylance 0.38 would take the addresses for row ids, and lose rows.
   */
  int HIDDEN_VERSION = 1000;

  List<Field> PLACE =
      Stream.of("fragment_id", "zone_start", "zone_length")
          .map(name -> IndexFileWriter.required(name, Kind.UINT64))
          .toList();

  /** Sums up one zone after another. */
  interface Summary {
    /** The rows at which a zone ends. */
    long capacity();

    void add(Column values, int from, int count);

    /** Appends a value to each of the kind's columns, and starts the next zone. */
    void endZone(List<Column> out);
  }

  /** Judges a zone of so many rows, in a batch that starts with the kind's columns. */
  interface ZoneTest {
    boolean mayMatch(Batch zones, int row, int length);
  }

  /** Whether a zone's summary allows for a value, which may be null. */
  interface ValueCheck {
    boolean admits(Column values, int row);
  }

  String fileName();

  String typeUrl();

  List<Field> columns(LogicalType type);

  /** For each of its options, the key of the file's metadata that keeps it. */
  Map<String, String> storedKeys();

  /** A value for each of its options. It refuses bad ones. */
  Map<String, String> settings(Options options);

  Summary summary(LogicalType type, Options settings);

  /** The work of testing every zone of a file, in entries of a btree. */
  long cost(IndexFile file);

  ZoneTest test(LogicalType type, InSet test);

  ValueCheck check(LogicalType type, Batch zones, int row, int length);

  @Override
  default boolean reads(IndexMetadata index) {
    return (index.formatVersion() == FORMAT_VERSION || index.formatVersion() == HIDDEN_VERSION)
        && !index.hasUnknownFields();
  }

  @Override
  default List<String> types() {
    return List.of(name());
  }

  @Override
  default List<String> options() {
    return List.copyOf(storedKeys().keySet());
  }

  @Override
  default IndexBuilder builder(String type, Field field, Options options) {
    // Lance would compare such values with ours as of another type, and find no rows.
    if (field.type().dictionaryKey() != null || field.kind() == Kind.BFLOAT16) {
      throw new InvalidInputException(
          "A %s cannot index '%s' of type %s. Choose a btree or a bitmap."
              .formatted(name(), field.name(), field.type()));
    }
    return new ZonedBuilder(this, field.type(), settings(options), segment -> false);
  }

  @Override
  default IndexBuilder builderLike(Segment segment, TaskIo io) {
    return new ZonedBuilder(
        this,
        segment.valueType(),
        definition(segment, io).options(),
        old -> old.kind().equals(this) && old.isOurs(io, fileName()));
  }

  /** The defaults stand in for settings that cannot be read. */
  @Override
  default Definition definition(Segment segment, TaskIo io) {
    Map<String, String> stored = new HashMap<>();
    try (IndexFile file = segment.file(io, fileName())) {
      storedKeys().forEach((option, key) -> stored.compute(option, (k, v) -> file.metadata(key)));
      return new Definition(name(), settings(Options.of(stored)));
    } catch (CorruptDataException
        | MissingFileException
        | UnsupportedFeatureException
        | InvalidOptionException e) {
      return new Definition(name(), settings(Options.NONE));
    }
  }

  /** With several, older releases of Lance fail to update any index of the table. */
  @Override
  default boolean prefersOneSegment() {
    return true;
  }

  @Override
  default boolean summarizesFragments() {
    return true;
  }

  @Override
  default List<Fragment> described(Segment segment, List<Fragment> covered, TaskIo io) {
    try (ZonedReader zones = new ZonedReader(this, segment, io)) {
      RoaringBitmap trusted = zones.trusted(covered);
      return covered.stream().filter(each -> trusted.contains(each.id())).toList();
    } catch (CorruptDataException | UnsupportedFeatureException e) {
      return List.of();
    }
  }

  @Override
  default SegmentReader open(Segment segment, TaskIo io) {
    return new ZonedReader(this, segment, io);
  }
}
