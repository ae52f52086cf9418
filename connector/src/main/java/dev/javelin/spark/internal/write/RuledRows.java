package dev.javelin.spark.internal.write;

import dev.javelin.format.error.SchemaMismatchException;
import dev.javelin.format.internal.column.Batch;
import dev.javelin.format.internal.commit.Rules;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.spark.internal.convert.RowBatcher;
import dev.javelin.spark.internal.convert.RowSelection;
import java.io.Serializable;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.spark.sql.types.StructType;

/**
 * The way of a statement's updated or inserted rows through the table's rules.
 *
 * @param seen the {@code written} columns, and then those that only the rules read
 */
record RuledRows(RowSelection selection, RowRules rules, Schema seen, Schema written)
    implements Serializable {
  static RuledRows ofInserts(Rules rules, StructType rows) {
    Schema table = rules.schema();
    return new RuledRows(
        new RowSelection(rows, table), RowRules.ofInserts(rules, rows), table, table);
  }

  static RuledRows ofUpdates(Rules rules, StructType rows, Schema assigned) {
    Rules touched = rules.touching(assigned.fields());
    List<String> given = List.of(rows.fieldNames());
    for (Field needed : touched.columns()) {
      if (!given.contains(needed.name())
          || (touched.generated().contains(needed) && !assigned.fields().contains(needed))) {
        throw new SchemaMismatchException(
            needed.name(),
            "The statement lacks column '%s', which the table's rules need. Load the table again."
                .formatted(needed.name()));
      }
    }
    Schema seen =
        new Schema(
            Stream.concat(assigned.fields().stream(), touched.columns().stream())
                .distinct()
                .toList());
    return new RuledRows(new RowSelection(rows, seen), RowRules.ofUpdates(touched), seen, assigned);
  }

  /** Takes the rows of the selection's projection, and gives batches of the written columns. */
  RowBatcher newBatcher(Consumer<Batch> receiver) {
    int width = written.fields().size();
    return selection.newBatcher(
        seen,
        rules.before(
            seen,
            batch ->
                receiver.accept(
                    new Batch(written, batch.columns().subList(0, width), batch.rowCount()))));
  }
}
