package dev.javelin.spark;

import static dev.javelin.format.testing.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.javelin.format.internal.schema.Schema;
import dev.javelin.spark.testing.SqlTest;
import java.util.List;
import org.junit.jupiter.api.Test;

class MultivectorTest extends SqlTest {
  private static final String SIZE = "element.arrow.fixed-size-list.size";

  @Test
  void aPropertyOfTheElementDeclaresOne() {
    sql(
        "CREATE TABLE t (id INT, m ARRAY<ARRAY<FLOAT>>) TBLPROPERTIES ('m.%s' = 2, 'm.element.arrow.float16' = true)"
            .formatted(SIZE));
    sql("INSERT INTO t VALUES (1, array(array(1, 0), array(0, 3))), (2, array(array(1, 2)))");

    assertThat(sql("SELECT id, _distance FROM vector_search('t', array(array(1, 0), array(0, 1)))"))
        .containsExactly("[1,2.0]", "[2,6.0]");
    assertThatThrownBy(() -> sql("INSERT INTO t VALUES (3, array(array(1, 2, 3)))"))
        .hasMessageContaining("fixed-size-list.size");

    sql("ALTER TABLE t ADD COLUMN n ARRAY<ARRAY<DOUBLE>>");
    sql("ALTER TABLE t SET TBLPROPERTIES ('n.%s' = 3)".formatted(SIZE));

    assertThat(schema().field(1).child(0).type()).hasToString("fixed_size_list:halffloat:2");
    assertThat(schema().field(2).child(0).type()).hasToString("fixed_size_list:double:3");
    assertThat(schema().flatten()).allMatch(field -> field.metadata().isEmpty());
    assertThat(sql("SHOW TBLPROPERTIES t")).contains("[m." + SIZE + ",2]", "[n." + SIZE + ",3]");
    assertThat(sql("SELECT m[0][1] FROM t")).containsExactly("[0.0]", "[2.0]");
    assertThat(reference("t").scan().column("m")).contains(List.of(row(1f, 2f)));
  }

  @Test
  void thePropertyNeedsAnArrayOfArrays() {
    String create = "CREATE TABLE t (m %s) TBLPROPERTIES ('m." + SIZE + "' = 2)";

    assertThatThrownBy(() -> sql(create.formatted("ARRAY<FLOAT>")))
        .hasMessageContaining("'m.element' is float");
    assertThatThrownBy(() -> sql(create.formatted("INT"))).hasMessageContaining("names no column");

    sql(create.formatted("STRUCT<element: ARRAY<FLOAT>>"));
    assertThat(schema().field(0).child(0).type()).hasToString("fixed_size_list:float:2");
  }

  private Schema schema() {
    return log("t").latest().schema();
  }
}
