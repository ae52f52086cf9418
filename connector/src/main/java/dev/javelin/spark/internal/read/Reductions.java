package dev.javelin.spark.internal.read;

import dev.javelin.format.internal.scan.Aggregates;
import dev.javelin.format.internal.scan.Aggregates.Function;
import dev.javelin.format.internal.scan.Aggregates.Part;
import dev.javelin.format.internal.scan.MetadataColumn;
import dev.javelin.format.internal.scan.TopRows;
import dev.javelin.format.internal.schema.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.connector.expressions.Expression;
import org.apache.spark.sql.connector.expressions.NullOrdering;
import org.apache.spark.sql.connector.expressions.SortDirection;
import org.apache.spark.sql.connector.expressions.SortOrder;
import org.apache.spark.sql.connector.expressions.aggregate.AggregateFunc;
import org.apache.spark.sql.connector.expressions.aggregate.Aggregation;
import org.apache.spark.sql.connector.expressions.aggregate.Count;
import org.apache.spark.sql.connector.expressions.aggregate.CountStar;
import org.apache.spark.sql.connector.expressions.aggregate.Max;
import org.apache.spark.sql.connector.expressions.aggregate.Min;

/** Spark's aggregates and sort orders as work for tasks, where Spark orders values as we do. */
final class Reductions {
  /** Beyond this, the extra pass over the sort column seldom pays. */
  private static final int MAX_TOP_ROWS = 10_000;

  private final ScanColumns columns;

  Reductions(ScanColumns columns) {
    this.columns = columns;
  }

  Optional<Aggregates> aggregates(Aggregation aggregation) {
    List<Part> parts = new ArrayList<>();
    for (AggregateFunc function : aggregation.aggregateExpressions()) {
      part(function).ifPresent(parts::add);
    }
    boolean all =
        aggregation.groupByExpressions().length == 0
            && !parts.isEmpty()
            && parts.size() == aggregation.aggregateExpressions().length;
    return all ? Optional.of(new Aggregates(parts)) : Optional.empty();
  }

  Optional<TopRows> topRows(SortOrder first, int count) {
    return orderedColumn(first.expression())
        .filter(field -> count > 0 && count <= MAX_TOP_ROWS)
        .map(
            field ->
                new TopRows(
                    field.id(),
                    first.direction() == SortDirection.DESCENDING,
                    first.nullOrdering() == NullOrdering.NULLS_FIRST,
                    count));
  }

  private Optional<Part> part(AggregateFunc function) {
    if (function instanceof CountStar) {
      return Optional.of(new Part(Function.COUNT_ROWS, Field.NO_ID));
    } else if (function instanceof Count count && !count.isDistinct()) {
      return column(count.column()).map(field -> new Part(Function.COUNT, field.id()));
    } else if (function instanceof Min min) {
      return orderedColumn(min.column()).map(field -> new Part(Function.MIN, field.id()));
    } else if (function instanceof Max max) {
      return orderedColumn(max.column()).map(field -> new Part(Function.MAX, field.id()));
    }
    return Optional.empty();
  }

  private Optional<Field> orderedColumn(Expression expression) {
    return column(expression).filter(Filters::comparesAsStored);
  }

  private Optional<Field> column(Expression expression) {
    return Filters.columnName(expression)
        .flatMap(columns::find)
        .filter(field -> MetadataColumn.withId(field.id()).isEmpty() && Filters.isKnown(field));
  }
}
