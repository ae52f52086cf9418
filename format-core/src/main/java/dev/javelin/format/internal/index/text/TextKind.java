package dev.javelin.format.internal.index.text;

import dev.javelin.format.error.CorruptDataException;
import dev.javelin.format.error.MissingFileException;
import dev.javelin.format.error.UnsupportedFeatureException;
import dev.javelin.format.internal.expr.Predicate.HasWords;
import dev.javelin.format.internal.expr.Predicate.Leaf;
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
import dev.javelin.format.internal.text.Analysis;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Lance's full-text index. A segment that is written again keeps its {@link TextLayout}, so the
 * release that built it can still read it, and can merge it with the index's other segments.
 */
public record TextKind() implements IndexKind {
  static final String WITH_POSITION = "with_position";

  private static final long REMAP_BUFFER_BYTES = 32 << 20;

  @Override
  public String name() {
    return "inverted";
  }

  @Override
  public boolean holdsRowIds(int formatVersion) {
    return formatVersion <= PostingFormat.LAST_VERSION;
  }

  @Override
  public Optional<String> refusal(Field field) {
    if (field.type().dictionaryKey() != null) {
      return Optional.of(
          "Lance builds no full-text index on a dictionary. Store plain strings, or search without an index.");
    }
    return field.kind() == Kind.STRING || field.kind() == Kind.LARGE_STRING
        ? Optional.empty()
        : Optional.of(
            "a full-text index needs strings, and its type is %s.".formatted(field.type()));
  }

  @Override
  public List<String> types() {
    return List.of("fts", "inverted");
  }

  @Override
  public List<String> options() {
    return Stream.concat(
            Analysis.OPTIONS.stream(), Stream.of(WITH_POSITION, PostingFormat.VERSION_KEY))
        .toList();
  }

  @Override
  public IndexBuilder builder(String type, Field field, Options options) {
    Analysis analysis = Analysis.of(options);
    PostingFormat format = formatOf(options);
    return new TextBuilder(
        InvertedDetails.of(analysis, format),
        new TextLayout(analysis.toParams(format.hasPositions()), format, false),
        null);
  }

  /** The analysis that an index with these options will have, with the stems of its version. */
  public static Analysis analysisOf(Options options) {
    return new TextLayout(Analysis.of(options).toParams(false), formatOf(options), false)
        .analysis();
  }

  private static PostingFormat formatOf(Options options) {
    int version = options.number(1, 2, PostingFormat.VERSION_KEY).orElse(2L).intValue();
    return new PostingFormat(version, options.flag(WITH_POSITION).orElse(false));
  }

  @Override
  public IndexBuilder builderLike(Segment segment, TaskIo io) {
    return new TextBuilder(IndexBuilder.Details.of(segment.metadata()), layoutOf(segment, io), io);
  }

  @Override
  public Definition definition(Segment segment, TaskIo io) {
    TextLayout layout = layoutOf(segment, io);
    Map<String, String> options = new TreeMap<>(layout.analysis().toOptions());
    options.put(WITH_POSITION, Boolean.toString(layout.format().hasPositions()));
    options.put(PostingFormat.VERSION_KEY, layout.format().isOld() ? "1" : "2");
    return new Definition("fts", options);
  }

  private static TextLayout layoutOf(Segment segment, TaskIo io) {
    try {
      return TextSegment.read(segment, io).layout();
    } catch (UnsupportedFeatureException | CorruptDataException | MissingFileException e) {
      return InvertedDetails.layoutOf(segment.metadata());
    }
  }

  /** A segment with no partitions, and the settings that the manifest has of it. */
  static TextSegment withoutFiles(Segment segment) {
    return new TextSegment(segment, InvertedDetails.layoutOf(segment.metadata()), List.of());
  }

  /** With several, pylance 0.38 searches only the first. */
  @Override
  public boolean prefersOneSegment() {
    return true;
  }

  /** Only with an analyzer that we have. */
  @Override
  public boolean reads(IndexMetadata index) {
    try {
      InvertedDetails.layoutOf(index).analysis();
      return holdsRowIds(index.formatVersion());
    } catch (UnsupportedFeatureException | CorruptDataException e) {
      return false;
    }
  }

  @Override
  public boolean claims(Leaf test) {
    return test instanceof HasWords words && !words.negated();
  }

  @Override
  public SegmentReader open(Segment segment, TaskIo io) {
    return new TextReader(segment, io);
  }

  /** Lance also indexes lists of strings, and has codecs that we lack. */
  @Override
  public boolean understands(Segment segment, TaskIo io) {
    try {
      TextSegment.read(segment, io).layout().analysis();
    } catch (UnsupportedFeatureException e) {
      return false;
    } catch (CorruptDataException | MissingFileException expected) {
      // A refresh builds it anew.
    }
    return refusal(segment.field()).isEmpty();
  }

  /** Moving rows needs no analyzer, so any tokenizer and any type of column will do. */
  @Override
  public boolean canRemap(Segment segment, TaskIo io) {
    return segment.holdsRowIds() && segment.filesOpen(io);
  }

  @Override
  public SegmentJob remap(KeptRows rows, FileVersion version, TaskIo io) {
    TextSegment old = TextSegment.read(rows.segment(), io);
    return TextBuilder.job(
        new TextBuilder.Target(old.layout(), version, REMAP_BUFFER_BYTES),
        new IndexBuilder.Inputs(List.of(), List.of(rows)),
        !old.repeatsRows(io),
        io);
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
