package dev.javelin.format.internal.feed;

import dev.javelin.format.internal.commit.FastForward;
import dev.javelin.format.internal.manifest.DataFile;
import dev.javelin.format.internal.manifest.Deletions;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.manifest.Overlay;
import dev.javelin.format.internal.manifest.RowLineage;
import dev.javelin.format.internal.manifest.TableLog;
import dev.javelin.format.internal.manifest.Transaction;
import dev.javelin.format.internal.scan.FragmentRows;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.LogicalType;
import dev.javelin.format.internal.schema.Schema;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * The rows that one commit changed, from its manifest and the one before. It reads no data file.
 */
final class CommitDiff {
  /** Rows whose columns were rewritten with no record of which rows got new values. */
  record Rewritten(Fragment before, Fragment after, RoaringBitmap rows, Schema columns) {}

  private final TableLog log;
  private final Manifest after;
  private final Transaction transaction;
  private final Transaction.Kind kind;

  private final Map<ChangeType, List<FragmentRows>> changes = new EnumMap<>(ChangeType.class);
  private final List<Rewritten> rewritten = new ArrayList<>();

  /** {@code before} is null for the commit that created the table. */
  CommitDiff(TableLog log, @Nullable Manifest before, Manifest after) {
    this(log, after, log.transaction(after));
    if (before == null) {
      after.fragments().forEach(added -> add(ChangeType.INSERT, added, live(after, added)));
    } else if (!transaction.preservesRows()) {
      compare(before);
    }
  }

  private CommitDiff(TableLog log, Manifest after, Transaction transaction) {
    this.log = log;
    this.after = after;
    this.transaction = transaction;
    kind = transaction.kind();
  }

  /** The diff of a commit whose predecessor is gone, if the commit's own record tells it. */
  static Optional<CommitDiff> fromRecord(TableLog log, Manifest after) {
    if (startsHistory(log, after)) {
      return Optional.of(new CommitDiff(log, null, after));
    }
    Transaction transaction = log.transaction(after);
    if (transaction.kind() != Transaction.Kind.APPEND && !transaction.preservesRows()) {
      return Optional.empty();
    }
    // The record has the fragments as they were before they got their ids.
    Set<String> appended = new HashSet<>();
    for (var fragment : transaction.proto().getAppend().getFragmentsList()) {
      fragment.getFilesList().forEach(file -> appended.add(file.getPath()));
    }
    CommitDiff diff = new CommitDiff(log, after, transaction);
    for (Fragment fragment : after.fragments()) {
      if (fragment.files().stream().map(DataFile::path).anyMatch(appended::contains)) {
        diff.add(ChangeType.INSERT, fragment, diff.live(after, fragment));
      }
    }
    return Optional.of(diff);
  }

  /** Whether a version is the first of its table or branch. */
  static boolean startsHistory(TableLog log, Manifest manifest) {
    return manifest.version() == 1 || log.transaction(manifest).kind() == Transaction.Kind.CLONE;
  }

  /**
   * All changed rows: by type, then the rewritten ones. Checkpoints of streams count rows in this
   * order, so it must never change.
   */
  List<FragmentRows> pieces() {
    List<FragmentRows> pieces = new ArrayList<>();
    changes.values().forEach(pieces::addAll);
    rewritten.forEach(piece -> pieces.add(new FragmentRows(piece.after(), piece.rows())));
    return pieces;
  }

  /** Only the rows from one place in {@link #pieces} up to another. */
  CommitDiff slice(long from, long to) {
    CommitDiff slice = new CommitDiff(log, after, transaction);
    long passed = 0;
    for (ChangeType type : ChangeType.values()) {
      for (FragmentRows piece : rows(type)) {
        slice.add(type, piece.fragment(), between(piece.rows(), from - passed, to - passed));
        passed += piece.rows().getLongCardinality();
      }
    }
    for (Rewritten piece : rewritten) {
      RoaringBitmap rows = between(piece.rows(), from - passed, to - passed);
      if (!rows.isEmpty()) {
        slice.rewritten.add(new Rewritten(piece.before(), piece.after(), rows, piece.columns()));
      }
      passed += piece.rows().getLongCardinality();
    }
    return slice;
  }

  private static RoaringBitmap between(RoaringBitmap rows, long fromRank, long toRank) {
    long first = Math.max(0, fromRank);
    long end = Math.min(rows.getLongCardinality(), toRank);
    if (first >= end) {
      return new RoaringBitmap();
    }
    return RoaringBitmap.and(
        rows,
        RoaringBitmap.bitmapOfRange(rows.select((int) first), rows.select((int) end - 1) + 1L));
  }

  Transaction.Kind kind() {
    return kind;
  }

  /** Live rows: of the earlier version for deletes and pre-images, and otherwise of the later. */
  List<FragmentRows> rows(ChangeType type) {
    return changes.getOrDefault(type, List.of());
  }

  List<Rewritten> rewritten() {
    return rewritten;
  }

  /** The columns of some rewritten rows, under the ids that they had before this commit. */
  Schema columnsIn(Manifest before, Rewritten piece) {
    return transaction.assignsNewFields()
        ? new FieldLineage(piece.columns()).before(before, after, transaction).in(before)
        : piece.columns();
  }

  /** Whether every earlier row is still there as it was. */
  boolean onlyInserts() {
    return rewritten.isEmpty()
        && rows(ChangeType.DELETE).isEmpty()
        && rows(ChangeType.UPDATE_PREIMAGE).isEmpty();
  }

  /** How an updated row's old or new values are reported: only a stable id makes them one row. */
  ChangeType imageType(boolean old) {
    if (after.stableRowIds()) {
      return old ? ChangeType.UPDATE_PREIMAGE : ChangeType.UPDATE_POSTIMAGE;
    }
    return old ? ChangeType.DELETE : ChangeType.INSERT;
  }

  private void compare(Manifest before) {
    List<FragmentRows> removed = new ArrayList<>();
    List<FragmentRows> added = new ArrayList<>();
    Set<Integer> continued = new HashSet<>();
    for (Fragment old : before.fragments()) {
      Fragment now = after.findFragment(old.id());
      if (now == null || !isSameFragment(old, now)) {
        removed.add(new FragmentRows(old, live(before, old)));
        continue;
      }
      continued.add(old.id());
      if (!old.equals(now)) {
        RoaringBitmap wasLive = live(before, old);
        RoaringBitmap isLive =
            Objects.equals(old.deletionFile(), now.deletionFile()) ? wasLive : live(after, now);
        removed.add(new FragmentRows(old, RoaringBitmap.andNot(wasLive, isLive)));
        added.add(new FragmentRows(now, RoaringBitmap.andNot(isLive, wasLive)));
        compareInPlace(before, old, now, RoaringBitmap.and(wasLive, isLive));
      }
    }
    for (Fragment now : after.fragments()) {
      if (!continued.contains(now.id())) {
        added.add(new FragmentRows(now, live(after, now)));
      }
    }
    if (before.stableRowIds() && after.stableRowIds() && kind != Transaction.Kind.OVERWRITE) {
      new MovePairing(log, before, after).sort(removed, added, this::add);
    } else {
      removed.forEach(piece -> add(ChangeType.DELETE, piece.fragment(), piece.rows()));
      added.forEach(piece -> add(ChangeType.INSERT, piece.fragment(), piece.rows()));
    }
  }

  /** An overwrite gives out fragment ids again, and a restore can cross one. */
  private boolean isSameFragment(Fragment old, Fragment now) {
    if (kind == Transaction.Kind.OVERWRITE || old.physicalRows() != now.physicalRows()) {
      return false;
    }
    return (kind != Transaction.Kind.RESTORE && kind != Transaction.Kind.UNKNOWN)
        || paths(old.files(), id -> true).stream()
            .anyMatch(paths(now.files(), id -> true)::contains);
  }

  private void compareInPlace(Manifest before, Fragment old, Fragment now, RoaringBitmap rows) {
    if (rows.isEmpty() || old.allFiles().equals(now.allFiles())) {
      return;
    }
    Set<Integer> oldIds = comparedIds(before);
    Set<Integer> baseChanged = new HashSet<>();
    RoaringBitmap overlaid = new RoaringBitmap();
    for (Field leaf : after.schema().flatten().filter(f -> oldIds.contains(f.id())).toList()) {
      if (!leaf.isOneColumn()) {
        continue;
      }
      IntPredicate isLeaf = id -> id == leaf.id();
      if (!paths(old.files(), isLeaf).equals(paths(now.files(), isLeaf))) {
        baseChanged.add(leaf.id());
      }
      overlaid.or(coverageOnlyIn(old, now, leaf.id()));
      overlaid.or(coverageOnlyIn(now, old, leaf.id()));
    }
    if (baseChanged.isEmpty() && overlaid.isEmpty()) {
      return;
    }
    RoaringBitmap known = after.stableRowIds() ? restamped(before, old, now) : new RoaringBitmap();
    if (known.isEmpty() && !baseChanged.isEmpty()) {
      Set<Integer> inOverlays = new HashSet<>(baseChanged);
      for (Fragment side : List.of(old, now)) {
        for (Overlay overlay : side.overlays()) {
          oldIds.stream().filter(overlay.file()::holds).forEach(inOverlays::add);
        }
      }
      Schema shared = after.schema().select(id -> inOverlays.contains(id) && isLeaf(id));
      rewritten.add(new Rewritten(old, now, rows, shared));
    } else {
      RoaringBitmap updated = RoaringBitmap.and(known.isEmpty() ? overlaid : known, rows);
      add(imageType(true), old, updated);
      add(imageType(false), now, updated);
    }
  }

  /**
   * A field that only one side has belongs to a schema change, which changes no row. But a MERGE or
   * a fast-forward may also assign it, and a restore may undo updates together with a widening.
   */
  private Set<Integer> comparedIds(Manifest before) {
    if (transaction.assignsNewFields()) {
      return after.schema().ids();
    }
    Map<Integer, LogicalType> types =
        after.schema().flatten().collect(Collectors.toMap(Field::id, Field::type));
    Stream<Field> kept =
        before.schema().flatten().filter(field -> field.type().equals(types.get(field.id())));
    boolean restores =
        kind == Transaction.Kind.RESTORE
            && !transaction.properties().containsKey(FastForward.PROPERTY);
    Stream<Field> retyped =
        after.schema().fields().stream()
            .filter(column -> restores && hasOtherType(before, column))
            .flatMap(Field::flatten);
    return Stream.concat(kept, retyped).map(Field::id).collect(Collectors.toSet());
  }

  private static boolean hasOtherType(Manifest version, Field column) {
    return Schema.find(version.schema().fields(), column.name())
        .filter(other -> other.id() != column.id())
        .filter(other -> !typesOf(other).equals(typesOf(column)))
        .isPresent();
  }

  private static List<LogicalType> typesOf(Field column) {
    return column.flatten().map(Field::type).toList();
  }

  private boolean isLeaf(int fieldId) {
    return after.schema().byId(fieldId).filter(Field::isOneColumn).isPresent();
  }

  private static RoaringBitmap coverageOnlyIn(Fragment side, Fragment other, int fieldId) {
    RoaringBitmap rows = new RoaringBitmap();
    Set<String> shared =
        paths(other.overlays().stream().map(Overlay::file).toList(), id -> id == fieldId);
    for (Overlay overlay : side.overlays()) {
      if (!shared.contains(overlay.file().path())) {
        rows.or(overlay.coverage(fieldId));
      }
    }
    return rows;
  }

  private RoaringBitmap restamped(Manifest before, Fragment old, Fragment now) {
    int count = old.physicalRows();
    long[] was = new long[count];
    long[] is = new long[count];
    RowLineage.updatedAt(log.store(), log.locator(before), old).decode(0, count, was, 0);
    RowLineage.updatedAt(log.store(), log.locator(after), now).decode(0, count, is, 0);
    RoaringBitmap rows = new RoaringBitmap();
    for (int row = 0; row < count; row++) {
      if (was[row] != is[row]) {
        rows.add(row);
      }
    }
    return rows;
  }

  private static Set<String> paths(List<DataFile> files, IntPredicate fieldIds) {
    return files.stream()
        .filter(file -> file.holdsAny(fieldIds))
        .map(DataFile::path)
        .collect(Collectors.toSet());
  }

  private RoaringBitmap live(Manifest manifest, Fragment fragment) {
    RoaringBitmap deleted = Deletions.read(log.store(), log.locator(manifest), fragment);
    return RoaringBitmap.flip(deleted, 0L, fragment.physicalRows());
  }

  private void add(ChangeType type, Fragment fragment, RoaringBitmap rows) {
    if (!rows.isEmpty()) {
      changes.computeIfAbsent(type, key -> new ArrayList<>()).add(new FragmentRows(fragment, rows));
    }
  }
}
