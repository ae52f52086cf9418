package dev.javelin.format.internal.scan;

import dev.javelin.format.internal.expr.Keys;
import dev.javelin.format.internal.expr.Predicate;
import dev.javelin.format.internal.expr.Predicate.Constant;
import dev.javelin.format.internal.expr.Predicate.InSet;
import dev.javelin.format.internal.expr.Predicate.Junction;
import dev.javelin.format.internal.expr.Truth;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.manifest.Overlay;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.internal.stats.Zone;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.roaringbitmap.RoaringBitmap;

/** Bounds a predicate's matches in one fragment from both sides, by statistics alone. */
final class ZonePruner {
  private final FragmentFiles files;
  private final Fragment fragment;
  private final Schema columns;
  private final Map<Integer, List<Zone>> zonesByField = new HashMap<>();

  ZonePruner(FragmentFiles files, Schema columns) {
    this.files = files;
    this.columns = columns;
    fragment = files.fragment();
  }

  /** Every row that matches, and perhaps more. */
  RoaringBitmap mayMatch(Predicate predicate) {
    return bound(predicate, true);
  }

  /** Only rows that match, but perhaps not all. */
  RoaringBitmap mustMatch(Predicate predicate) {
    return bound(predicate, false);
  }

  private RoaringBitmap bound(Predicate predicate, boolean upper) {
    if (predicate instanceof Junction junction) {
      RoaringBitmap rows = allOrNone(junction.all());
      for (Predicate part : junction.parts()) {
        if (junction.all()) {
          rows.and(bound(part, upper));
        } else {
          rows.or(bound(part, upper));
        }
      }
      return rows;
    }
    if (predicate instanceof InSet test) {
      return boundSet(test, upper);
    }
    return allOrNone(predicate instanceof Constant fixed ? fixed.value() == Truth.TRUE : upper);
  }

  private RoaringBitmap boundSet(InSet test, boolean upper) {
    if (test.fieldId() == MetadataColumn.FRAGMENT_ID.field().id()) {
      return allOrNone(test.values().contains(Keys.ofRank(fragment.id())));
    }
    List<Field> path = columns.pathTo(test.fieldId());
    // A caller that reads a field as another type has keys that the statistics do not share.
    boolean comparable =
        !path.isEmpty()
            && (test.ignoresValues() || path.get(path.size() - 1).type().equals(test.type()));
    List<Zone> zones =
        comparable ? zonesByField.computeIfAbsent(test.fieldId(), files::zones) : List.of();
    if (zones.isEmpty()) {
      return allOrNone(upper);
    }
    RoaringBitmap rows = new RoaringBitmap();
    for (Zone zone : zones) {
      if (upper ? zone.mayMatch(test) : zone.allMatch(test)) {
        rows.add((long) zone.firstRow(), (long) zone.firstRow() + zone.rowCount());
      }
    }
    // Statistics describe the base file, and say nothing of a row that an overlay changed.
    for (Overlay overlay : fragment.overlays()) {
      if (overlay.file().holdsAny(FieldReaders.ids(path.get(0))::contains)) {
        if (upper) {
          rows.or(overlay.rows());
        } else {
          rows.andNot(overlay.rows());
        }
      }
    }
    return rows;
  }

  private RoaringBitmap allOrNone(boolean all) {
    return all ? RoaringBitmap.bitmapOfRange(0, fragment.physicalRows()) : new RoaringBitmap();
  }
}
