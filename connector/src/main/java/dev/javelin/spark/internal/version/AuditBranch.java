package dev.javelin.spark.internal.version;

import dev.javelin.format.error.InvalidOptionException;
import dev.javelin.format.error.LanceException;
import dev.javelin.format.internal.commit.RefChanges;
import dev.javelin.format.internal.maintenance.TableConfig;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.manifest.Refs;
import dev.javelin.format.internal.manifest.TableLog;
import dev.javelin.format.internal.option.Options;
import dev.javelin.spark.internal.options.OptionKeys;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.apache.spark.sql.internal.SQLConf;

/**
 * Iceberg's {@code spark.wap.branch}: for a table that opts in, a branch that stands in for main in
 * one session. The first write creates it.
 */
public final class AuditBranch {
  public static final String KEY = "spark.wap.branch";

  /** Iceberg would keep such a write out of sight until it is picked. */
  private static final String ID = "spark.wap.id";

  private static final Pattern MAIN = Pattern.compile("(?s).*\\.`?(?i:branch_)main`?\\s*");

  private AuditBranch() {}

  /** Whether a table's name or its options ask for a branch themselves, if only for main. */
  public static boolean isChosen(String name, Options options) {
    return MAIN.matcher(name).matches() || options.text(OptionKeys.BRANCH).isPresent();
  }

  /** Where a read goes that has this name and these options. */
  public static TableRef forReading(TableRef table, String name, Options options) {
    return isChosen(name, options) ? table : forReading(table);
  }

  /** Where a read goes that has chosen no branch. */
  public static TableRef forReading(TableRef table) {
    return nameFor(table).filter(name -> exists(table, name)).map(table::onBranch).orElse(table);
  }

  /**
   * Where a write goes.
   *
   * @param chosen whether the statement has named the branch
   */
  public static TableRef forWriting(TableRef table, boolean chosen) {
    if (!setting(ID).isEmpty() && isAudited(table)) {
      throw new InvalidOptionException(
          ID, "A write cannot be staged under %s. Set %s instead.".formatted(ID, KEY));
    }
    String name = nameFor(table).orElse(null);
    if (name == null) {
      return table;
    } else if (chosen) {
      throw new InvalidOptionException(
          KEY,
          "%s sends writes to '%s', and this one names main. Leave that out, or RESET %1$s."
              .formatted(KEY, name));
    }
    try {
      if (!exists(table, name)) {
        table.checkWritable();
        new RefChanges(table.log()).createBranch(name, table.manifest().version());
      }
    } catch (LanceException e) {
      if (!exists(table, name)) { // Or else another writer has come first.
        throw e;
      }
    }
    return table.onBranch(name);
  }

  /** Where an {@code ALTER TABLE} goes. Main alone says whether the table opts in. */
  public static TableRef forAltering(TableRef table, String name, TableChange... changes) {
    boolean opts =
        Stream.of(changes)
            .map(
                change ->
                    change instanceof TableChange.SetProperty set
                        ? set.property()
                        : change instanceof TableChange.RemoveProperty unset
                            ? unset.property()
                            : "")
            .anyMatch(TableConfig.WAP_ENABLED::equalsIgnoreCase);
    return opts ? table : forWriting(table, isChosen(name, Options.NONE));
  }

  /** This reads nothing unless the session has the setting. */
  private static Optional<String> nameFor(TableRef table) {
    return Optional.of(setting(KEY))
        .filter(name -> !name.isEmpty() && !name.equals(TableLog.MAIN) && isAudited(table));
  }

  private static boolean isAudited(TableRef table) {
    Manifest main =
        table.pinned() == null && table.log().branchName() == null
            ? table.log().findLatest()
            : null;
    return main != null && Options.of(main.config()).flag(TableConfig.WAP_ENABLED).orElse(false);
  }

  private static boolean exists(TableRef table, String name) {
    return new Refs(table.log()).findBranch(name).isPresent();
  }

  private static String setting(String key) {
    return SQLConf.get().getConfString(key, "").strip();
  }
}
