package dev.javelin.spark;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.javelin.format.error.ColumnNotFoundException;
import dev.javelin.format.error.CorruptDataException;
import dev.javelin.format.error.InvalidOptionException;
import dev.javelin.format.error.InvalidValueException;
import dev.javelin.format.error.LanceException;
import dev.javelin.format.error.MissingFileException;
import dev.javelin.format.error.SchemaMismatchException;
import dev.javelin.format.error.VersionNotFoundException;
import dev.javelin.spark.testing.SqlTest;
import dev.javelin.spark.testing.TestSpark;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.SparkRuntimeException;
import org.junit.jupiter.api.Test;

class ErrorsTest extends SqlTest {
  @Test
  void aMistakeHasItsTypeItsConditionAndItsPlace() {
    sql(
        "CREATE TABLE t (id INT, v ARRAY<FLOAT>) TBLPROPERTIES ('v.arrow.fixed-size-list.size' = 2)");

    assertFails(
        "CALL create_index('t', 'di')", ColumnNotFoundException.class, Map.of("column", "di"));
    assertFails(
        "CALL cleanup('t', keep_versions => 0)",
        InvalidOptionException.class,
        Map.of("option", "keep_versions"));
    assertFails("SELECT * FROM t VERSION AS OF 9", VersionNotFoundException.class, Map.of());
    assertFails(
        "CALL optimize('t', sort_by => 'v')", SchemaMismatchException.class, Map.of("column", "v"));
    assertFails(
        "INSERT INTO t VALUES (1, array(1))", InvalidValueException.class, Map.of("column", "v"));
  }

  @Test
  void aTaskThatMeetsABadFileNamesIt() throws IOException {
    sql("CREATE TABLE t AS SELECT id FROM range(0, 4, 1, 2)");
    Path file;
    try (Stream<Path> files = Files.list(root.resolve("t.lance/data"))) {
      file = files.findFirst().orElseThrow();
    }

    Files.write(file, new byte[(int) Files.size(file)]);
    assertFails("SELECT * FROM t", CorruptDataException.class, Map.of("file", file.toString()));
    assertFails("CALL optimize('t')", CorruptDataException.class, Map.of("file", file.toString()));
    Files.delete(file);
    assertFails("SELECT * FROM t", MissingFileException.class, Map.of("file", file.toString()));
  }

  @Test
  void anUnknownProcedureListsOurs() {
    for (String current : new String[] {"shop", "spark_catalog"}) {
      sql("USE " + current);
      for (String prefix :
          new String[] {"", "system.", "spark_catalog.", "spark_catalog.system.", "shop.system."}) {
        assertRefused(
            "CALL " + prefix + "tidy_up('t')",
            "no procedure 'tidy_up'; there are [add_column, backfill, cleanup,");
      }
    }
  }

  @Test
  void theManualListsEveryTypeWithItsConditionAndState() throws Exception {
    String manual = Files.readString(Path.of("../docs/errors.md"));
    for (JavaClass type : new ClassFileImporter().importPackagesOf(LanceException.class)) {
      if (type.isAssignableTo(LanceException.class) && !type.isEquivalentTo(LanceException.class)) {
        Constructor<?> any = type.reflect().getConstructors()[0];
        Object[] arguments =
            Arrays.stream(any.getParameterTypes())
                .map(p -> p == String.class ? "" : null)
                .toArray();
        SparkRuntimeException error = (SparkRuntimeException) any.newInstance(arguments);
        assertThat(manual)
            .contains(
                "| `%s` | `%s` | %s |"
                    .formatted(error.getErrorClass(), type.getSimpleName(), error.getSqlState()));
      }
    }
  }

  private void assertFails(
      String statement, Class<? extends LanceException> type, Map<String, String> fields) {
    Throwable failure = TestSpark.failureOf(() -> sql(statement));
    assertThat(failure).as(statement).isExactlyInstanceOf(type);
    SparkRuntimeException sparks = (SparkRuntimeException) failure;
    assertThat(sparks.getErrorClass()).isEqualTo(type.cast(failure).condition());
    assertThat(sparks.getMessageParameters()).isEqualTo(fields);
  }
}
