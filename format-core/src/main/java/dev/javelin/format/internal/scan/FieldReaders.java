package dev.javelin.format.internal.scan;

import dev.javelin.format.error.UnsupportedFeatureException;
import dev.javelin.format.internal.blob.BlobViews;
import dev.javelin.format.internal.blob.Blobs;
import dev.javelin.format.internal.expr.Predicate;
import dev.javelin.format.internal.expr.Predicate.Leaf;
import dev.javelin.format.internal.file.FieldReader;
import dev.javelin.format.internal.manifest.DataFile;
import dev.javelin.format.internal.manifest.Overlay;
import dev.javelin.format.internal.scan.AssembledReader.Part;
import dev.javelin.format.internal.scan.OverlaidReader.Layer;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Schema;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.roaringbitmap.RoaringBitmap;

/**
 * Finds, by field id, where a fragment keeps a column: in one data file, in several, in none, and
 * under any overlays.
 */
final class FieldReaders {
  private final FragmentFiles files;
  private final Schema columns;
  private final List<DataFile> baseFiles;
  private final Map<Integer, Field> columnsById = new HashMap<>();
  private final Map<DataFile, Set<Integer>> heldIds = new HashMap<>();

  /** {@code columns} has the table's unpruned field for each column that may be opened. */
  FieldReaders(FragmentFiles files, Schema columns) {
    this.files = files;
    this.columns = columns;
    baseFiles = files.fragment().files();
    columns.fields().forEach(column -> columnsById.put(column.id(), column));
  }

  static List<Integer> ids(Field field) {
    return field.children().isEmpty()
        ? List.of(field.id())
        : field.flatten().map(Field::id).toList();
  }

  FragmentFiles files() {
    return files;
  }

  FieldReader open(Field projected) {
    Field whole = columnsById.get(projected.id());
    if (whole == null) {
      return MetadataColumn.withId(projected.id())
          .map(files::metadata)
          .orElseGet(() -> new AssembledReader(projected, List.of()));
    }
    if (BlobViews.isView(projected)) {
      return BlobViews.reader(projected, whole, this::open);
    }
    Field stored = WideningReader.asStored(projected, whole);
    FieldReader values = open(stored, whole);
    return stored.equals(projected) ? values : new WideningReader(values, stored, projected);
  }

  private FieldReader open(Field projected, Field whole) {
    FieldReader base = assemble(projected, whole, baseFiles);
    List<Overlay> overlays = new ArrayList<>(files.fragment().overlays());
    overlays.sort(Comparator.comparingLong(Overlay::committedVersion));
    List<DataFile> older = new ArrayList<>(baseFiles);
    List<Layer> newestFirst = new ArrayList<>();
    for (Overlay overlay : overlays) {
      DataFile file = overlay.file();
      if (holds(file, whole)) {
        RoaringBitmap coverage = coverage(overlay, whole, older);
        newestFirst.add(0, new Layer(coverage, () -> assemble(projected, whole, List.of(file))));
        older.add(file);
      }
    }
    return newestFirst.isEmpty() ? base : new OverlaidReader(base, newestFirst);
  }

  /** The columns that a predicate needs, pruned. A null test of a struct or list needs one leaf. */
  List<Field> fieldsToTest(Predicate predicate) {
    Set<Integer> wanted = new HashSet<>();
    List<Field> nested = new ArrayList<>();
    List<Field> fields = new ArrayList<>();
    for (int id : predicate.leaves().map(Leaf::fieldId).distinct().toList()) {
      Optional<Field> field = columns.byId(id);
      if (field.isEmpty()) {
        fields.add(MetadataColumn.withId(id).orElseThrow().field());
      } else if (isUnit(field.get())) {
        wanted.add(id);
      } else {
        nested.add(field.get());
      }
    }
    for (Field field : nested) {
      if (ids(field).stream().noneMatch(wanted::contains)) {
        wanted.add(units(field).findFirst().orElseThrow().id());
      }
    }
    for (Field column : columns.select(wanted::contains).fields()) {
      boolean hollow = Blobs.contains(column) && testsOnlyNulls(predicate, column);
      fields.add(hollow ? Blobs.hollow(column) : column);
    }
    return fields;
  }

  private static boolean testsOnlyNulls(Predicate predicate, Field column) {
    List<Integer> holders = column.flatten().filter(Blobs::contains).map(Field::id).toList();
    return predicate
        .leaves()
        .filter(leaf -> holders.contains(leaf.fieldId()))
        .allMatch(leaf -> leaf instanceof Predicate.InSet test && test.ignoresValues());
  }

  private FieldReader assemble(Field projected, Field whole, List<DataFile> from) {
    List<Part> parts = new ArrayList<>();
    Set<Integer> found = new HashSet<>();
    for (DataFile file : from) {
      Set<Integer> here = new HashSet<>();
      units(whole).filter(u -> holds(file, u) && found.add(u.id())).forEach(u -> here.add(u.id()));
      projected.select(here::contains).ifPresent(part -> parts.add(part(file, part)));
    }
    if (parts.size() == 1 && ids(parts.get(0).field()).equals(ids(projected))) {
      return parts.get(0).reader();
    }
    // A struct or list whose projected leaves were all added later still has its nulls and lengths.
    for (Field node : projected.flatten().filter(field -> !field.children().isEmpty()).toList()) {
      if (!isUnit(node) && parts.stream().noneMatch(p -> ids(p.field()).contains(node.id()))) {
        carrier(node, whole, from).ifPresent(parts::add);
      }
    }
    return new AssembledReader(projected, parts);
  }

  /** Any stored leaf below a node: one in the table or, failing that, one that was dropped. */
  private Optional<Part> carrier(Field node, Field whole, List<DataFile> from) {
    for (DataFile file : from) {
      Optional<Part> part = carrierIn(file, node, whole);
      if (part.isPresent()) {
        return part;
      }
    }
    return from.stream()
        .flatMap(
            file ->
                files.storedSchema(file).fields().stream()
                    .filter(stored -> stored.id() == whole.id() && stored.kind() == whole.kind())
                    .flatMap(stored -> carrierIn(file, node, stored).stream()))
        .findFirst();
  }

  private Optional<Part> carrierIn(DataFile file, Field node, Field column) {
    return column
        .flatten()
        .filter(field -> field.id() == node.id() && field.kind() == node.kind())
        .flatMap(FieldReaders::units)
        .filter(unit -> holds(file, unit))
        .min(Comparator.comparing(Field::isBlob))
        .flatMap(unit -> column.select(id -> id == unit.id()))
        .map(field -> part(file, field));
  }

  private Part part(DataFile file, Field field) {
    return new Part(field, files.field(file, field));
  }

  /** An overlay replaces whole values of a top-level column; we refuse one that replaces parts. */
  private RoaringBitmap coverage(Overlay overlay, Field whole, List<DataFile> older) {
    DataFile file = overlay.file();
    List<RoaringBitmap> rows =
        ids(whole).stream().filter(file::holds).map(overlay::coverage).distinct().toList();
    boolean partial =
        units(whole).anyMatch(u -> !holds(file, u) && older.stream().anyMatch(f -> holds(f, u)));
    if (partial || rows.size() > 1) {
      throw new UnsupportedFeatureException(
          ("The overlay %s changes only some fields of column '%s', which Javelin cannot read."
                  + " Compact the table with the tool that wrote it.")
              .formatted(file.path(), whole.name()));
    }
    return rows.get(0);
  }

  private boolean holds(DataFile file, Field field) {
    Set<Integer> held =
        heldIds.computeIfAbsent(
            file, key -> Arrays.stream(key.fieldIds()).boxed().collect(Collectors.toSet()));
    return ids(field).stream().anyMatch(held::contains);
  }

  /** The smallest parts that a file can hold without the rest. */
  private static Stream<Field> units(Field field) {
    return isUnit(field)
        ? Stream.of(field)
        : field.children().stream().flatMap(FieldReaders::units);
  }

  private static boolean isUnit(Field field) {
    return field.isOneColumn();
  }
}
