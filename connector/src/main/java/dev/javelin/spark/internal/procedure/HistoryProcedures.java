package dev.javelin.spark.internal.procedure;

import static dev.javelin.spark.internal.table.LocalRows.row;
import static org.apache.spark.sql.types.DataTypes.LongType;
import static org.apache.spark.sql.types.DataTypes.StringType;
import static org.apache.spark.sql.types.DataTypes.TimestampType;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.internal.commit.RefChanges;
import dev.javelin.format.internal.commit.Restore;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.spark.internal.cache.CachedPlans;
import dev.javelin.spark.internal.version.TableRef;
import java.util.List;
import org.apache.spark.sql.Row;

/** The procedures that restore versions and name them. */
final class HistoryProcedures {
  private static final String NAME = "name";
  private static final String VERSION = "version";
  private static final String TIMESTAMP = "timestamp";
  private static final Parameter FROM_VERSION =
      Parameter.optional(VERSION, LongType, "A version's number or tag; by default the latest");
  private static final Parameter FROM_BRANCH =
      Parameter.optional("branch", StringType, "The branch that has the version; by default main");

  static final List<Definition> ALL =
      List.of(
          new Definition(
              "restore",
              "Commits a new version with the rows and columns of an earlier one",
              List.of(
                  Parameter.optional(
                      VERSION, LongType, "The number or tag of the version to restore"),
                  Parameter.BRANCH,
                  Parameter.optional(
                      TIMESTAMP, TimestampType, "Instead, a time at which it was the latest")),
              "version BIGINT",
              HistoryProcedures::restore),
          new Definition(
              "create_tag",
              "Names a version, and keeps it from cleanup",
              List.of(name("The new tag's name"), FROM_VERSION, FROM_BRANCH),
              "name STRING, version BIGINT",
              arguments -> create(arguments, RefChanges::createTag)),
          new Definition(
              "drop_tag",
              "Removes a tag",
              List.of(name("The tag's name")),
              "name STRING",
              HistoryProcedures::dropTag),
          new Definition(
              "create_branch",
              "Starts a branch from a version, without copying data",
              List.of(name("The new branch's name"), FROM_VERSION, FROM_BRANCH),
              "name STRING, version BIGINT",
              arguments -> create(arguments, RefChanges::createBranch)),
          new Definition(
              "drop_branch",
              "Removes a branch and the files that were written to it",
              List.of(name("The branch's name")),
              "name STRING",
              HistoryProcedures::dropBranch));

  private interface RefCreation {
    void create(RefChanges refs, String name, long version);
  }

  private HistoryProcedures() {}

  private static List<Row> restore(Arguments arguments) {
    TableRef table = arguments.table();
    if (arguments.value(VERSION).isPresent() == arguments.value(TIMESTAMP).isPresent()) {
      throw new InvalidInputException("restore needs either version or timestamp.");
    }
    TableRef source =
        arguments
            .micros(TIMESTAMP)
            .map(table::asOf)
            .orElseGet(() -> arguments.version(table, VERSION));
    if (!source.log().location().equals(table.log().location())) {
      throw new InvalidInputException(
          "Tag '%s' is on another branch. A branch can restore only its own versions."
              .formatted(arguments.text(VERSION)));
    }
    Restore restore = new Restore(source.manifest().version());
    Manifest committed = Procedures.change(table, () -> restore.commit(table.log()));
    return List.of(row(committed.version()));
  }

  private static List<Row> create(Arguments arguments, RefCreation creation) {
    TableRef source = arguments.version(arguments.table(), VERSION);
    source.location().checkCanCommit();
    long version = source.manifest().version();
    creation.create(new RefChanges(source.log()), arguments.text(NAME), version);
    return List.of(row(arguments.text(NAME), version));
  }

  private static List<Row> dropTag(Arguments arguments) {
    new RefChanges(arguments.table().log()).dropTag(arguments.text(NAME));
    return List.of(row(arguments.text(NAME)));
  }

  private static List<Row> dropBranch(Arguments arguments) {
    TableRef table = arguments.table();
    new RefChanges(table.log()).dropBranch(arguments.text(NAME));
    CachedPlans.refresh(table.onBranch(arguments.text(NAME)), null);
    return List.of(row(arguments.text(NAME)));
  }

  private static Parameter name(String comment) {
    return Parameter.required(NAME, StringType, comment);
  }
}
