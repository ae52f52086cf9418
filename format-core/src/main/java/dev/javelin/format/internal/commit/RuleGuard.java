package dev.javelin.format.internal.commit;

import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.schema.Schema;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Holds a commit to the rules of the version that it lands on. It compares versions, so it does not
 * matter which commits lie between them.
 */
final class RuleGuard {
  private RuleGuard() {}

  /** Throws if the operation is forbidden, and tells why if it only has to be planned again. */
  static Optional<String> conflictOf(Operation operation, @Nullable Manifest base, Draft draft) {
    if (base == null || operation instanceof FastForward || operation instanceof Upgrade) {
      return Optional.empty();
    }
    if (operation instanceof Restore) {
      AppendOnly.check(base, "restore");
      return Optional.empty();
    }
    Rules next = Rules.of(draft.manifest().schema(), draft.manifest().config());
    Rules current = Rules.of(base);
    Manifest read = draft.findRead();
    Schema planned = read == null ? Schema.of() : read.stored().schema();
    if (operation instanceof Overwrite) {
      AppendOnly.check(base, "overwrite");
    } else if (!next.schema().equals(base.schema())) {
      current.checkInputsStay(next.schema());
    } else if (!next.since(current).all().isEmpty() && !planned.equals(base.schema())) {
      return Optional.of("another writer changed the columns that its constraint reads");
    }
    if (operation instanceof ChangeRows rows && !rows.changes().isEmpty()) {
      AppendOnly.check(base, "delete or update rows of");
    }
    boolean addsRows =
        operation instanceof Append
            || operation instanceof Overwrite
            || (operation instanceof ChangeRows rows && !rows.newFragments().isEmpty());
    if (!addsRows && !(operation instanceof ChangeRows rows && !rows.onlyDeletes())) {
      return Optional.empty();
    }
    List<Rule> unknown =
        current.since(Rules.of(planned, read == null ? Map.of() : read.config())).all();
    return unknown.stream()
        .findFirst()
        .or(() -> addsRows ? newDefault(planned, base.schema()) : Optional.empty())
        .map(rule -> "another writer added " + rule);
  }

  /** Rows that were written without such a column would be the only ones with no value in it. */
  private static Optional<Rule> newDefault(Schema planned, Schema latest) {
    return latest.fields().stream()
        .filter(column -> Rules.isFilled(column) && planned.byId(column.id()).isEmpty())
        .flatMap(column -> Rules.defaultOf(column).stream())
        .findFirst();
  }
}
