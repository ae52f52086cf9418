package dev.javelin.format.internal.maintenance.optimize;

import dev.javelin.format.internal.change.ColumnRewriter;
import dev.javelin.format.internal.manifest.DataFile;
import dev.javelin.format.internal.manifest.FileLocator;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.proto.BoundsProto.FileBounds.PartitionValue;
import dev.javelin.format.internal.scan.StoredRows;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Kind;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.internal.task.Task;
import dev.javelin.format.internal.task.TaskIo;
import dev.javelin.format.internal.write.FragmentWriter;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Rewrites some of a fragment's columns so that it has no overlay, no file that holds replaced
 * values, and few files. Rows stay where they are, so indexes keep them.
 */
record FoldTask(
    RewriteTarget target, FileLocator locator, Fragment fragment, List<PartitionValue> partition)
    implements Task<Rewritten> {
  /** Each file costs every scan a request or more, and a merge copies them all. */
  private static final int MAX_COLUMN_FILES = 8;

  /** Each new file comes as a fragment of its own. */
  @Override
  public Rewritten run(TaskIo io) {
    return Rewritten.join(
        newFiles(target.table(), fragment).stream().map(columns -> rewrite(io, columns)).toList());
  }

  /** Writes some columns of every stored row as one file. */
  Rewritten rewrite(TaskIo io, Schema columns) {
    FragmentWriter writer = target.newWriter(io.store(), columns, true);
    Set<Integer> ids = columns.ids();
    writer.startPartition(
        partition.stream().filter(value -> ids.contains(value.getFieldId())).toList());
    ColumnRewriter unchanged =
        new ColumnRewriter(
            columns,
            fragment,
            writer,
            read -> new StoredRows(io, locator, fragment, target.table(), read));
    return new Rewritten(List.of(unchanged.copyAll()), writer.bytesWritten());
  }

  /**
   * The columns of each file to write. The overlaid ones get their own, so that the next fold of
   * them replaces just that file. The other takes the rest of every file that has to go.
   */
  static List<Schema> newFiles(Schema table, Fragment fragment) {
    Map<Boolean, List<Field>> byOverlay =
        rewrittenColumns(table, fragment).fields().stream()
            .collect(Collectors.partitioningBy(column -> isOverlaid(fragment, column)));
    return byOverlay.values().stream()
        .filter(columns -> !columns.isEmpty())
        .map(table::withFields)
        .toList();
  }

  /** How many files a fold takes from a fragment. */
  static long filesReplaced(Schema table, Fragment fragment) {
    Set<Integer> rewritten = rewrittenColumns(table, fragment).ids();
    return fragment.allFiles().stream()
        .filter(file -> !file.holdsAny(id -> !rewritten.contains(id)))
        .count();
  }

  /** The files beside the largest, if they are too many. Those with blobs are not worth a copy. */
  static List<DataFile> filesToMerge(Schema table, Fragment fragment) {
    if (fragment.files().size() <= MAX_COLUMN_FILES) {
      return List.of();
    }
    Set<Integer> staying =
        table.fields().stream()
            .filter(
                column -> column.flatten().anyMatch(f -> f.isBlob() || f.kind() == Kind.UNKNOWN))
            .flatMap(Field::flatten)
            .map(Field::id)
            .collect(Collectors.toSet());
    List<DataFile> small =
        fragment.files().stream()
            .sorted(Comparator.comparingLong(DataFile::sizeBytes).reversed())
            .skip(1)
            .filter(file -> !file.holdsAny(staying::contains))
            .toList();
    return small.size() > MAX_COLUMN_FILES ? small : List.of();
  }

  /** A file goes whole or not at all, and so does a column, whose fields may span files. */
  private static Schema rewrittenColumns(Schema table, Fragment fragment) {
    Set<Integer> ids = new HashSet<>();
    fragment
        .overlays()
        .forEach(overlay -> IntStream.of(overlay.file().fieldIds()).forEach(ids::add));
    filesToMerge(table, fragment).forEach(file -> IntStream.of(file.fieldIds()).forEach(ids::add));
    while (true) {
      int known = ids.size();
      fragment.files().stream()
          .filter(file -> file.hasTombstones() || file.holdsAny(ids::contains))
          .forEach(file -> IntStream.of(file.fieldIds()).forEach(ids::add));
      Schema columns =
          table.withFields(
              table.fields().stream()
                  .filter(column -> column.flatten().anyMatch(field -> ids.contains(field.id())))
                  .toList());
      ids.addAll(columns.ids());
      if (ids.size() == known) {
        return columns;
      }
    }
  }

  private static boolean isOverlaid(Fragment fragment, Field column) {
    return fragment.overlays().stream()
        .anyMatch(overlay -> column.flatten().anyMatch(field -> overlay.file().holds(field.id())));
  }
}
