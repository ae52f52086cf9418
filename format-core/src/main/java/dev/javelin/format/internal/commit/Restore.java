package dev.javelin.format.internal.commit;

import dev.javelin.format.error.CorruptDataException;
import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.internal.manifest.Damage;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.manifest.ManifestBuilder;
import dev.javelin.format.internal.manifest.TableLog;
import dev.javelin.format.internal.manifest.Transaction;
import dev.javelin.format.internal.proto.TransactionProto;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** Makes a new version that is a copy of an earlier one. Ids used since then are not used again. */
public record Restore(long version) implements Operation {
  /** Commits this on the latest version, even if that one's manifest is damaged. */
  public Manifest commit(TableLog log) {
    Manifest latest;
    try {
      latest = log.latest();
    } catch (CorruptDataException e) {
      return new Committer(log, standIn(log, Damage.latestOrThrow(log, e)))
          .overDamage()
          .commit(this);
    }
    return new Committer(log, latest).commit(this);
  }

  /** The last readable version, under the number of the damaged one. */
  private Manifest standIn(TableLog log, long damaged) {
    Manifest source = log.version(version);
    List<Long> newestFirst = log.versions().stream().sorted(Comparator.reverseOrder()).toList();
    Manifest readable = Objects.requireNonNullElse(Damage.firstReadable(log, newestFirst), source);
    readable.checkWritable();
    ManifestBuilder standIn = new ManifestBuilder(readable, damaged);
    if (readable.version() == version) { // No row that can be read is given up.
      Map<String, String> config = new HashMap<>(readable.config());
      config.keySet().removeIf(AppendOnly::isKey);
      standIn.config(config);
    }
    return standIn.build(log, new Transaction(TransactionProto.Transaction.getDefaultInstance()));
  }

  /**
   * It undoes every later commit by design, so only those that it cannot judge stand in its way.
   */
  @Override
  public Optional<String> conflictWith(Rival rival) {
    return switch (rival.kind()) {
      case UNKNOWN, UPDATE_MEM_WAL -> rival.replacedTable();
      default -> Optional.empty();
    };
  }

  @Override
  public void applyTo(Draft draft) {
    Manifest source = draft.log().version(version);
    source.checkWritable();
    if (draft.base().stableRowIds() && !source.stableRowIds()) {
      throw new InvalidInputException(
          ("Cannot restore version %d of %s: it is from before stable row ids were turned on, so"
                  + " saved ids would find other rows. Overwrite the table with the rows of that"
                  + " version instead, which gives them new ids.")
              .formatted(version, draft.log().location()));
    }
    draft.manifest().copyFrom(source);
    draft.transaction().getRestoreBuilder().setVersion(version);
  }
}
