package dev.javelin.format.internal.expr;

import static org.assertj.core.api.Assertions.assertThat;

import dev.javelin.format.internal.column.FixedColumn;
import dev.javelin.format.internal.schema.Kind;
import java.util.List;
import org.junit.jupiter.api.Test;

class EmptyRangeTest {
  private static final ValueSet BELOW_LOWEST =
      ValueSet.from(Keys.ofRank(Long.MIN_VALUE)).complement();

  @Test
  void noValueLiesBelowTheLowest() {
    assertThat(test(BELOW_LOWEST)).containsExactly(false, false, false);
    assertThat(test(BELOW_LOWEST.union(new ValueSet(List.of(Keys.ofRank(1))))))
        .containsExactly(false, false, true);
  }

  private static boolean[] test(ValueSet values) {
    FixedColumn column = new FixedColumn(Long.BYTES);
    List.of(Long.MIN_VALUE, 0L, Long.MAX_VALUE).forEach(column::appendLong);
    boolean[] passing = new boolean[3];
    new ValueTest.OfRanks(Kind.INT64, values).run(column, 3, passing);
    return passing;
  }
}
