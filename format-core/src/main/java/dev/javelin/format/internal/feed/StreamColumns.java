package dev.javelin.format.internal.feed;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.error.SchemaMismatchException;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.manifest.TableLog;
import dev.javelin.format.internal.manifest.Transaction;
import dev.javelin.format.internal.scan.MetadataColumn;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Kind;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.internal.schema.WiderTypes;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;

/**
 * A stream's columns, fixed at one version and followed from there to earlier and later ones. Each
 * version on the way is read once.
 */
final class StreamColumns {
  private final TableLog log;
  private final Manifest origin;
  private final Schema projection;
  private final boolean allNullable;

  /** Each lineage holds from its key to the next key, within the versions followed so far. */
  private final NavigableMap<Long, FieldLineage> since = new TreeMap<>();

  private Manifest oldest;
  private Manifest newest;

  StreamColumns(TableLog log, Manifest origin, Schema projection, boolean allNullable) {
    this.log = log;
    this.origin = origin;
    this.projection = projection;
    this.allNullable = allNullable;
    oldest = origin;
    newest = origin;
    since.put(Long.MIN_VALUE, new FieldLineage(projection));
  }

  /** The columns in a version, which is refused if its rows cannot be given in them. */
  FieldLineage in(Manifest manifest) {
    followBack(manifest);
    followForward(manifest);
    FieldLineage lineage = at(manifest);
    check(projection.fields(), lineage.projection().fields(), manifest.schema().fields(), manifest);
    return lineage;
  }

  private FieldLineage at(Manifest manifest) {
    return Objects.requireNonNull(since.floorEntry(manifest.version())).getValue();
  }

  private void followBack(Manifest target) {
    for (long version = oldest.version() - 1; version >= target.version(); version--) {
      Manifest next = version == target.version() ? target : log.findVersion(version);
      if (next != null) {
        if (!next.schema().equals(oldest.schema())) {
          FieldLineage earlier = step(oldest, next);
          since.put(oldest.version(), at(oldest));
          since.put(Long.MIN_VALUE, earlier);
        }
        oldest = next;
      }
    }
  }

  private void followForward(Manifest target) {
    for (long version = newest.version() + 1; version <= target.version(); version++) {
      Manifest next = version == target.version() ? target : log.findVersion(version);
      if (next != null) {
        if (!next.schema().equals(newest.schema())) {
          since.put(version, step(newest, next));
        }
        newest = next;
      }
    }
  }

  /** Fields pair by the same rules in both directions. */
  private FieldLineage step(Manifest from, Manifest to) {
    if (to.schema().equals(origin.schema())) {
      return new FieldLineage(projection);
    }
    Transaction commit =
        Math.abs(from.version() - to.version()) > 1
            ? null
            : log.transaction(from.version() > to.version() ? from : to);
    return at(from).before(to, from, commit);
  }

  private void check(List<Field> wanted, List<Field> followed, List<Field> stored, Manifest in) {
    for (int i = 0; i < wanted.size(); i++) {
      Field field = wanted.get(i);
      if (MetadataColumn.withId(field.id()).isPresent()) {
        continue;
      }
      int id = followed.get(i).id();
      Field found = stored.stream().filter(other -> other.id() == id).findFirst().orElse(null);
      // A cast gives a column a new id, and must not make its values look absent.
      Field namesake = found == null ? Schema.find(stored, field.name()).orElse(null) : found;
      if (namesake != null
          && !(found == null
              ? namesake.type().equals(field.type())
              : WiderTypes.reads(found.type(), field.type()))) {
        throw unreadable(field, in, "is of type " + namesake.type() + ", not " + field.type());
      }
      if (found == null && in.version() > origin.version()) {
        throw unreadable(field, in, "has been dropped");
      }
      if (!allNullable && !field.nullable() && (found == null || found.nullable())) {
        throw unreadable(field, in, "may be null, which the stream's schema rules out");
      }
      if (found != null && found.kind() != Kind.NULL) {
        check(field.children(), followed.get(i).children(), found.children(), in);
      }
    }
  }

  private InvalidInputException unreadable(Field field, Manifest in, String why) {
    return new SchemaMismatchException(
        origin.schema().nameOf(field.id()),
        "The stream cannot read version %d of %s: there, column '%s' %s. %s"
            .formatted(
                in.version(),
                log.location(),
                origin.schema().nameOf(field.id()),
                why,
                in.version() > origin.version()
                    ? "Load the stream again and restart it from its checkpoint, to go on with the table's new columns."
                    : "Start with a new checkpoint, from the latest snapshot or from a version after the column changed."));
  }
}
