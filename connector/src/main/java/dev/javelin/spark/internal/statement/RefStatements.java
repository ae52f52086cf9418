package dev.javelin.spark.internal.statement;

import static dev.javelin.spark.internal.statement.Statement.ALTER;
import static dev.javelin.spark.internal.table.LocalRows.row;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.internal.manifest.Refs;
import dev.javelin.format.internal.manifest.TableLog;
import dev.javelin.spark.internal.procedure.ProcedureCall;
import dev.javelin.spark.internal.version.TableRef;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;

/** The statements on tags and branches, as the official connector and Iceberg spell them. */
final class RefStatements {
  private static final String NAME = "name";
  private static final String VERSION = "version";
  private static final String BRANCH = "branch";
  private static final String RESULT = "name STRING";
  private static final String NEW_REF =
      "[IF NOT EXISTS] <name>"
          + " [AS OF {VERSION <version> | BRANCH <branch> [VERSION <version>] | TAG <tag>}]";

  static final List<Statement> ALL =
      List.of(
          new Statement(
              ALTER + "{CREATE [OR REPLACE] | REPLACE} TAG",
              NEW_REF,
              RESULT,
              RefStatements::createTag),
          new Statement(ALTER + "CREATE BRANCH", NEW_REF, RESULT, RefStatements::createBranch),
          new Statement(
              ALTER + "DROP TAG",
              "[IF EXISTS] <name>",
              RESULT,
              clauses -> drop(clauses, "drop_tag", hasTag(clauses))),
          new Statement(
              ALTER + "DROP BRANCH",
              "[IF EXISTS] <name>",
              RESULT,
              clauses -> drop(clauses, "drop_branch", hasBranch(clauses))),
          new Statement(
              "SHOW TAGS",
              "{FROM | IN} <table>",
              "name STRING, branch STRING, version BIGINT, created_at BIGINT, updated_at BIGINT,"
                  + " manifest_size INT",
              RefStatements::showTags),
          new Statement(
              "SHOW BRANCHES",
              "{FROM | IN} <table>",
              "name STRING, parent_branch STRING, parent_version BIGINT, created_at BIGINT,"
                  + " manifest_size INT",
              RefStatements::showBranches));

  private RefStatements() {}

  private static List<Row> createTag(Clauses clauses) {
    if (clauses.has("IF") && clauses.has("REPLACE")) {
      throw new InvalidInputException("Give REPLACE or IF NOT EXISTS, not both.");
    }
    if (clauses.has("IF") && hasTag(clauses)) {
      return unchanged(clauses);
    }
    ProcedureCall creation = creation(clauses, "create_tag");
    if (clauses.has("REPLACE") && (hasTag(clauses) || !clauses.has("CREATE"))) {
      clauses.call("drop_tag").with(NAME, clauses.text(NAME)).run();
    }
    return creation.run(NAME);
  }

  private static List<Row> createBranch(Clauses clauses) {
    return clauses.has("IF") && hasBranch(clauses)
        ? unchanged(clauses)
        : creation(clauses, "create_branch").run(NAME);
  }

  /** Finds the version first, so that a wrong one costs no tag that it would replace. */
  private static ProcedureCall creation(Clauses clauses, String procedure) {
    TableRef table = clauses.table();
    if (clauses.slots().value(BRANCH).isPresent()) {
      table = table.onBranch(clauses.text(BRANCH));
    }
    TableRef source =
        clauses.slots().value("tag").isPresent()
            ? table.atTag(clauses.text("tag"))
            : clauses.slots().version(table, VERSION);
    source.location().checkCanCommit();
    ProcedureCall call =
        clauses
            .call(procedure)
            .with(NAME, clauses.text(NAME))
            .with(VERSION, source.manifest().version());
    String branch = source.log().branchName();
    return Objects.equals(branch, clauses.table().log().branchName())
        ? call
        : call.with(BRANCH, TableLog.nameOf(branch));
  }

  private static List<Row> drop(Clauses clauses, String procedure, boolean exists) {
    return clauses.has("IF") && !exists
        ? unchanged(clauses)
        : clauses.call(procedure).with(NAME, clauses.text(NAME)).run(NAME);
  }

  private static List<Row> unchanged(Clauses clauses) {
    return List.of(row(clauses.text(NAME)));
  }

  private static boolean hasTag(Clauses clauses) {
    return refs(clauses).tagNames().contains(clauses.text(NAME));
  }

  private static boolean hasBranch(Clauses clauses) {
    return refs(clauses).branchNames().contains(clauses.text(NAME));
  }

  private static List<Row> showTags(Clauses clauses) {
    Refs refs = refs(clauses);
    return refs.tags().stream()
        .map(
            tag -> {
              Refs.Stamp stamp = refs.stampOf(tag);
              return row(
                  tag.name(),
                  tag.branch(),
                  tag.version(),
                  seconds(stamp.created()),
                  seconds(stamp.updated()),
                  stamp.manifestSize());
            })
        .toList();
  }

  private static List<Row> showBranches(Clauses clauses) {
    Refs refs = refs(clauses);
    return refs.branches().stream()
        .map(
            branch ->
                row(
                    branch.name(),
                    branch.parent(),
                    branch.parentVersion(),
                    seconds(branch.created()),
                    refs.stampOf(branch).manifestSize()))
        .toList();
  }

  private static @Nullable Long seconds(@Nullable Instant time) {
    return time == null ? null : time.getEpochSecond();
  }

  private static Refs refs(Clauses clauses) {
    TableRef table = clauses.table();
    table.manifest(); // A folder with no table is an error, not a table with no tags.
    return new Refs(table.log());
  }
}
