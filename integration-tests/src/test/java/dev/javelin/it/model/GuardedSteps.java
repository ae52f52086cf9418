package dev.javelin.it.model;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.javelin.format.table.LanceTable;
import dev.javelin.it.model.Model.Change;
import dev.javelin.it.model.Model.Row;
import dev.javelin.it.model.Steps.Step;
import java.util.ArrayList;
import java.util.List;

/** Writes that a mark or a rule guards, which a history takes once, at a step of its own. */
final class GuardedSteps {
  private GuardedSteps() {}

  static List<Step> draw(Steps steps, Model model, LanceTable table, Statements statements) {
    List<Row> rows = steps.newRows(model);
    Runnable marked =
        () ->
            JavaStatements.toRows(model.columns(), rows)
                .withArrow(
                    table.append().option("txnAppId", "model").option("txnVersion", "1")::from);
    List<Step> drawn = new ArrayList<>();
    drawn.add(Steps.changing("insert with a mark", marked, inserting(rows)));
    drawn.add(Steps.changing("repeat that", marked, Change.NONE));
    if (statements instanceof SqlStatements sql) {
      drawn.addAll(underRules(steps, model, sql));
    }
    return drawn;
  }

  /** A MERGE adds a column, which is then generated beside a constraint. */
  private static List<Step> underRules(Steps steps, Model model, SqlStatements sql) {
    Column added = steps.newNumber(model);
    List<Column> wider = new ArrayList<>(model.columns());
    wider.add(added);
    List<Row> merged = steps.newRows(model);
    List<Row> later = steps.newRows(model);
    List.of(merged, later)
        .forEach(rows -> rows.forEach(row -> row.cells().put(added.key(), row.id())));
    String generated = "javelin.generated." + added.name();
    String constraint = "javelin.constraints.numbered";
    String value = "CASE WHEN id >= %d THEN id END".formatted(merged.get(0).id());
    List<Row> broken = List.of(new Row(-1, later.get(0).cells()));
    return List.of(
        new Step(
            "merge with " + added,
            () -> sql.mergeEvolving(wider, merged),
            inserting(merged),
            (now, version) -> now.withColumns(wider).with(inserting(merged), version)),
        Steps.changing("generate it", () -> sql.set(generated, value), Change.NONE),
        Steps.changing("constrain", () -> sql.set(constraint, "id >= 0"), Change.NONE),
        Steps.changing(
            "insert under the rules",
            () -> {
              assertThatThrownBy(() -> sql.insertByName(model.columns(), broken))
                  .hasMessageContaining("numbered");
              sql.insertByName(model.columns(), later);
            },
            inserting(later)),
        Steps.changing("lift the rules", () -> sql.unset(generated, constraint), Change.NONE));
  }

  private static Change inserting(List<Row> rows) {
    return new Change(List.of(), List.of(), rows);
  }
}
