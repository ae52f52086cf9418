package dev.javelin.format.internal.index;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.internal.index.ivf.IvfKind;
import dev.javelin.format.internal.index.text.TextKind;
import dev.javelin.format.internal.manifest.IndexMetadata;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.internal.util.Spelling;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;

/** The kinds of index. Of two that claim a test, a lookup asks the earlier first. */
public final class IndexKinds {
  /**
   * A kind that only other writers build and search. Those without an entry here, such as FM
   * indexes, count as holding addresses.
   *
   * @param lastRowIdVersion the last version of its files that is known to hold row ids
   */
  private record Foreign(String name, int lastRowIdVersion) implements IndexKind {
    @Override
    public boolean holdsRowIds(int formatVersion) {
      return formatVersion <= lastRowIdVersion;
    }
  }

  private static final List<IndexKind> KINDS =
      new CopyOnWriteArrayList<>(
          List.of(
              new EntryKind.BTree(),
              new EntryKind.Bitmap(),
              new BloomFilter(),
              new ZoneMap(),
              new LabelList(),
              new NGrams(),
              new TextKind(),
              new IvfKind()));

  /** A type as its kind lists it. */
  public record Type(IndexKind kind, String name) {}

  private IndexKinds() {}

  /** Adds a kind on the driver, and returns what removes it again. */
  public static Runnable register(IndexKind kind) {
    KINDS.add(kind);
    return () -> KINDS.remove(kind);
  }

  /** The kind of any segment. */
  public static IndexKind of(IndexMetadata index) {
    String name = index.kind();
    return KINDS.stream()
        .filter(kind -> kind.name().equals(name))
        .findFirst()
        .orElseGet(() -> new Foreign(name, -1));
  }

  /** A type that can be built, as a user spells it. */
  public static Type parse(String text) {
    List<Type> types =
        KINDS.stream()
            .flatMap(kind -> kind.types().stream().map(name -> new Type(kind, name)))
            .toList();
    return types.stream()
        .filter(type -> Spelling.fold(type.name()).equals(Spelling.fold(text.strip())))
        .findFirst()
        .orElseThrow(
            () ->
                new InvalidInputException(
                    "Javelin cannot build an index of type '%s'. Choose %s."
                        .formatted(
                            text,
                            types.stream().map(Type::name).collect(Collectors.joining(" or ")))));
  }

  /** Refuses a field that a kind cannot index. */
  public static void checkIndexable(Schema schema, Field field, IndexKind kind) {
    String column = schema.nameOf(field.id());
    if (!schema.isOutsideLists(field.id())) {
      throw new InvalidInputException(
          "Cannot index '%s', which lies in a list or map. Index a field that has one value a row."
              .formatted(column));
    }
    Optional<String> refusal = kind.refusal(field);
    if (refusal.isPresent()) {
      throw new InvalidInputException("Cannot index '%s': %s".formatted(column, refusal.get()));
    }
  }

  /** Whether Javelin can add segments like this one. */
  public static boolean canBuild(IndexMetadata index) {
    IndexKind kind = of(index);
    return index.fieldIds().size() == 1 && !kind.types().isEmpty() && kind.reads(index);
  }

  /** See {@link IndexKind#summarizesFragments}. */
  public static boolean isRebuiltByCompaction(IndexMetadata index) {
    return of(index).summarizesFragments() && canBuild(index);
  }

  /** See {@link IndexKind#holdsRowIds}. */
  public static boolean holdsRowIds(IndexMetadata index) {
    return of(index).holdsRowIds(index.formatVersion());
  }

  static int rank(IndexKind kind) {
    return KINDS.indexOf(kind);
  }
}
