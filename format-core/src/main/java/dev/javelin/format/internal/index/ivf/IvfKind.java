package dev.javelin.format.internal.index.ivf;

import dev.javelin.format.error.CorruptDataException;
import dev.javelin.format.error.LanceException;
import dev.javelin.format.error.MissingFileException;
import dev.javelin.format.error.UnsupportedFeatureException;
import dev.javelin.format.internal.file.FileVersion;
import dev.javelin.format.internal.index.IndexBuilder;
import dev.javelin.format.internal.index.IndexKind;
import dev.javelin.format.internal.index.KeptRows;
import dev.javelin.format.internal.index.Segment;
import dev.javelin.format.internal.index.SegmentJob;
import dev.javelin.format.internal.index.SegmentReader;
import dev.javelin.format.internal.manifest.IndexMetadata;
import dev.javelin.format.internal.option.Options;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Kind;
import dev.javelin.format.internal.task.TaskIo;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Lance's vector indexes, all seven of which put each vector into its nearest partition. */
public record IvfKind() implements IndexKind {
  /** Whether {@link IvfSegment#open} may be tried on a segment. */
  public static boolean isVector(Segment segment) {
    return segment.kind() instanceof IvfKind && segment.isReadable();
  }

  @Override
  public String name() {
    return "vector";
  }

  @Override
  public boolean holdsRowIds(int formatVersion) {
    return formatVersion <= IvfDetails.RABIT_VERSION;
  }

  @Override
  public Optional<String> refusal(Field field) {
    if (VectorField.of(field).isPresent()) {
      return Optional.empty();
    }
    if (field.kind() == Kind.FIXED_LIST
        && List.of(Kind.INT8, Kind.INT16).contains(field.type().element().kind())) {
      return Optional.of(
          ("its values are signed integers. Store them as floats or, for hamming, as smallints from 0 to"
                  + " 255 with the option or property %s.arrow.uint8.")
              .formatted(field.name()));
    }
    boolean isArray = field.kind() == Kind.LIST || field.kind() == Kind.LARGE_LIST;
    return Optional.of(
        isArray && field.child(0).kind().isFloat()
            ? ("its arrays may differ in length, and a vector index needs one dimension. Write the"
                    + " table with the option or property %s.arrow.fixed-size-list.size.")
                .formatted(field.name())
            : "a vector index needs fixed-size lists of halves, floats, doubles or unsigned bytes,"
                + " or lists of such vectors, and this is %s.".formatted(field.type()));
  }

  @Override
  public List<String> types() {
    return Stream.concat(
            Stream.of(IvfSettings.ANY), Arrays.stream(IvfType.values()).map(IvfType::toString))
        .toList();
  }

  @Override
  public List<String> options() {
    return IvfSettings.KEYS;
  }

  @Override
  public IndexBuilder builder(String type, Field field, Options options) {
    IvfSettings settings = IvfSettings.parse(type, VectorField.of(field).orElseThrow(), options);
    return new IvfBuilder.Training(settings);
  }

  /** A damaged segment has lost its model, so another is trained if the manifest tells how. */
  @Override
  public IndexBuilder builderLike(Segment segment, TaskIo io) {
    IndexMetadata index = segment.metadata();
    try (IvfSegment files = IvfSegment.open(segment, io.uncached())) {
      return new IvfBuilder.Trained(files.model(), IndexBuilder.Details.of(index), io);
    } catch (CorruptDataException | MissingFileException e) {
      Definition known =
          IvfDetails.definition(index.details()).orElseThrow(() -> lostSettings(index, e));
      return builder(known.type(), segment.field(), Options.of(known.options()));
    }
  }

  private static UnsupportedFeatureException lostSettings(
      IndexMetadata index, LanceException damage) {
    return new UnsupportedFeatureException(
        "Cannot update the vector index '%s', whose settings are only in its files. Create it again. %s"
            .formatted(index.name(), damage.getMessage()));
  }

  @Override
  public Definition definition(Segment segment, TaskIo io) {
    byte[] details = segment.metadata().details();
    if (segment.opens(io)) {
      try (IvfSegment files = IvfSegment.open(segment, io)) {
        details = IvfDetails.of(files.model()).message();
      }
    }
    return IvfDetails.definition(details).orElse(new Definition(IvfSettings.ANY, Map.of()));
  }

  /** The centroid of an outlier is that very vector. */
  @Override
  public Optional<Definition> retraining(Segment segment, TaskIo io) {
    Definition general = definition(segment, io);
    Map<String, String> options = new TreeMap<>(general.options());
    if (segment.opens(io)) {
      try (IvfSegment files = IvfSegment.open(segment, io)) {
        options.put(IvfSettings.PARTITIONS, Integer.toString(files.model().partitions()));
      }
    }
    return Optional.of(new Definition(general.type(), options));
  }

  @Override
  public boolean reads(IndexMetadata index) {
    return holdsRowIds(index.formatVersion());
  }

  /** Lance's first vector indexes, in its legacy file format, have the same details. */
  @Override
  public boolean understands(Segment segment, TaskIo io) {
    if (refusal(segment.field()).isPresent()) {
      return false;
    }
    try {
      IvfSegment.open(segment, io).close();
      return true;
    } catch (UnsupportedFeatureException e) {
      return false;
    } catch (CorruptDataException | MissingFileException e) {
      return true;
    }
  }

  @Override
  public SegmentReader open(Segment segment, TaskIo io) {
    boolean isMultivector = VectorField.of(segment.field()).orElseThrow().isMultivector();
    return new IvfChecks(IvfSegment.open(segment, io), isMultivector, io);
  }

  @Override
  public boolean canRemap(Segment segment, TaskIo io) {
    if (!segment.isReadable()) {
      return false;
    }
    try (IvfSegment files = IvfSegment.open(segment, io.uncached())) {
      return canCopy(files);
    } catch (UnsupportedFeatureException | CorruptDataException | MissingFileException e) {
      return false;
    }
  }

  /** Whether a task can hold each partition, and would lose nothing of it. */
  static boolean canCopy(IvfSegment files) {
    long largest = IntStream.range(0, files.model().partitions()).map(files::rows).max().orElse(0);
    return files.hasOnlyKnownColumns()
        && largest * files.model().rowBytes() <= IvfSizes.MAX_PARTITION_BYTES;
  }

  @Override
  public SegmentJob remap(KeptRows rows, FileVersion version, TaskIo io) {
    return new IvfJobs.Remap(rows, version);
  }

  @Override
  public boolean regainsRows() {
    return true;
  }

  @Override
  public boolean remapDropsRows() {
    return true;
  }
}
