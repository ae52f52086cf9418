package dev.javelin.format.internal.maintenance.indexing;

import dev.javelin.format.internal.index.Segment;
import dev.javelin.format.internal.index.WaitingIndex;
import dev.javelin.format.internal.manifest.FragmentReuse;
import dev.javelin.format.internal.manifest.IndexMetadata;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.manifest.TableLog;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * An index of any type, over all its segments. Fragments of unknown coverage count as unindexed.
 *
 * @param columns dotted names
 * @param sizeBytes 0 if its writer did not record the sizes of its files
 */
public record IndexSummary(
    String name,
    String type,
    List<String> columns,
    int segments,
    int indexedFragments,
    int unindexedFragments,
    long indexedRows,
    long unindexedRows,
    long sizeBytes) {
  /** The indexes of a version, by name, without Lance's own bookkeeping. */
  public static List<IndexSummary> list(TableLog log, Manifest manifest) {
    return List.copyOf(all(manifest, FragmentReuse.read(log, manifest)).values());
  }

  static Map<String, IndexSummary> all(Manifest manifest, FragmentReuse reuse) {
    Map<String, IndexSummary> all = new TreeMap<>();
    byName(manifest).forEach((name, segments) -> all.put(name, of(segments, manifest, reuse)));
    WaitingIndex.of(manifest).forEach((name, index) -> all.put(name, of(index, manifest)));
    return all;
  }

  static IndexSummary of(WaitingIndex index, Manifest manifest) {
    List<String> columns = List.of(manifest.schema().nameOf(index.field().id()));
    int fragments = manifest.fragments().size();
    String kind = index.type().kind().name();
    return new IndexSummary(
        index.name(), kind, columns, 0, 0, fragments, 0, manifest.rowCount(), 0);
  }

  static Map<String, List<IndexMetadata>> byName(Manifest manifest) {
    return manifest.indexes().stream()
        .filter(index -> !index.isSystem())
        .collect(Collectors.groupingBy(IndexMetadata::name, TreeMap::new, Collectors.toList()));
  }

  static IndexSummary of(List<IndexMetadata> segments, Manifest manifest, FragmentReuse reuse) {
    Map<Integer, Integer> rowsByFragment = new HashMap<>();
    long bytes = 0;
    for (IndexMetadata segment : segments) {
      Segment.covered(segment, manifest, reuse)
          .forEach(fragment -> rowsByFragment.put(fragment.id(), fragment.liveRows()));
      bytes += segment.fileSizes().values().stream().mapToLong(Long::longValue).sum();
    }
    long rows = rowsByFragment.values().stream().mapToLong(Integer::longValue).sum();
    IndexMetadata first = segments.get(0);
    return new IndexSummary(
        first.name(),
        first.kind(),
        first.fieldIds().stream().map(manifest.schema()::nameOf).toList(),
        segments.size(),
        rowsByFragment.size(),
        manifest.fragments().size() - rowsByFragment.size(),
        rows,
        manifest.rowCount() - rows,
        bytes);
  }
}
