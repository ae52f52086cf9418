package dev.javelin.spark.internal.shim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.javelin.spark.LanceCatalog;
import dev.javelin.spark.testing.SqlTest;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.ProcedureCatalog;
import org.apache.spark.sql.connector.catalog.procedures.BoundProcedure;
import org.apache.spark.sql.connector.catalog.procedures.UnboundProcedure;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.junit.jupiter.api.Test;

/** Spark 3.5 lacks the interfaces of procedures, so its build leaves this class out. */
class Spark4CallTest extends SqlTest {
  @Test
  void aProcedureDescribesItsArguments() {
    assertThat(
            new LanceCatalog().loadProcedure(Identifier.of(new String[0], "restore")).description())
        .contains(
            "table STRING (required): ", "version BIGINT: The number or tag", "branch STRING: ");
  }

  @Test
  void aBareCallPassesOverACatalogThatLacksTheProcedure() {
    sql("CREATE TABLE t (id INT)");
    spark.conf().set("spark.sql.catalog.other", WithOneProcedure.class.getName());
    sql("USE other");

    assertThat(sql("CALL create_tag('shop.t', 'bare')")).containsExactly("[bare,1]");
    assertThat(sql("CALL system.drop_tag('shop.t', 'bare')")).containsExactly("[bare]");
    assertRefused(RuntimeException.class, "CALL system.fast_forward('shop.t')", "theirs");
  }

  /** Like Iceberg's, it has a procedure with the name of one of ours. */
  public static class WithOneProcedure implements ProcedureCatalog, UnboundProcedure {
    @Override
    public void initialize(String name, CaseInsensitiveStringMap options) {}

    @Override
    public String name() {
      return "other";
    }

    @Override
    public String description() {
      return name();
    }

    @Override
    public UnboundProcedure loadProcedure(Identifier name) {
      if (!name.toString().equals("system.fast_forward")) {
        throw new IllegalArgumentException("No procedure " + name);
      }
      return this;
    }

    @Override
    public BoundProcedure bind(StructType arguments) {
      throw new IllegalStateException("theirs");
    }

    /** Spark has this method from 4.1 on. */
    public Identifier[] listProcedures(String[] namespace) {
      return new Identifier[0];
    }
  }
}
