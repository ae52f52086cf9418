package dev.javelin.format.internal.maintenance.backfill;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.javelin.format.internal.expr.Predicates;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.scan.BoundsPruner;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.util.RandomId;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Which fragments a run has finished. A value shows that its row is done, but a null may be a
 * result too. So the names of a run's files carry its mark, which the config holds until the run
 * ends.
 */
public final class Progress {
  private static final String KEY_PREFIX = "javelin.backfill.";
  private static final int MARK_LENGTH = 16;

  private final Field column;
  private final String key;
  private final String formulaHash;
  private final String mark;
  private final RoaringBitmap visited = new RoaringBitmap();

  /** Takes up an unfinished run of the same formula, if there is one. */
  Progress(Manifest version, Field column, String formula) {
    this.column = column;
    key = KEY_PREFIX + column.id();
    formulaHash = UUID.nameUUIDFromBytes(formula.getBytes(UTF_8)) + ":";
    String stored = version.config().getOrDefault(key, "");
    mark =
        stored.matches(formulaHash + "[0-9a-f]{" + MARK_LENGTH + "}")
            ? stored.substring(formulaHash.length())
            : RandomId.next().substring(MARK_LENGTH);
  }

  /** Whether a key of the config is that of an unfinished run. */
  public static boolean isKey(String key) {
    return key.startsWith(KEY_PREFIX);
  }

  /** For files that leave nothing to do in their fragments. */
  String newJobId() {
    return mark + RandomId.next().substring(MARK_LENGTH);
  }

  void finish(int fragmentId) {
    visited.add(fragmentId);
  }

  /** The fragments that are not finished, and may hold a null. */
  List<Fragment> pending(Manifest version) {
    BoundsPruner nulls = new BoundsPruner(version, Predicates.isNull(column));
    Set<Integer> ids = column.flatten().map(Field::id).collect(Collectors.toSet());
    return version.fragments().stream()
        .filter(fragment -> fragment.liveRows() > 0 && !visited.contains(fragment.id()))
        .filter(
            fragment ->
                fragment.files().stream()
                    .noneMatch(file -> file.path().contains(mark) && file.holdsAny(ids::contains)))
        .filter(nulls::mayMatch)
        .toList();
  }

  boolean isRecordedIn(Manifest version) {
    return version.config().containsKey(key);
  }

  /** What a commit changes in the config. */
  Map<String, @Nullable String> record(boolean ended) {
    return Collections.<String, @Nullable String>singletonMap(
        key, ended ? null : formulaHash + mark);
  }
}
