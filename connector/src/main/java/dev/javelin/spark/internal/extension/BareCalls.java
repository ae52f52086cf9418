package dev.javelin.spark.internal.extension;

import dev.javelin.spark.internal.name.Catalogs;
import dev.javelin.spark.internal.name.TableNames;
import dev.javelin.spark.internal.procedure.ProcedureHost;
import dev.javelin.spark.internal.procedure.Procedures;
import dev.javelin.spark.internal.shim.Nodes;
import dev.javelin.spark.internal.shim.Scala;
import dev.javelin.spark.internal.shim.Shims;
import java.util.List;
import java.util.Locale;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.UnresolvedIdentifier;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.connector.catalog.CatalogPlugin;

/** Lets {@code CALL optimize(...)} work while the current catalog has no such procedure. */
record BareCalls(SparkSession session) {

  LogicalPlan qualify(LogicalPlan node) {

    // Spark 4.1 names the procedure to describe by a plain identifier, in a class that 4.0 lacks.
    if (node.nodeName().equals("DescribeProcedureCommand")
        && node.children().head() instanceof UnresolvedIdentifier name) {
      LogicalPlan qualified = qualify(name, Scala.asJava(name.nameParts()));
      return node.withNewChildren(Scala.seq(List.of(qualified)));
    }
    return Shims.procedureName(node).map(parts -> qualify(node, parts)).orElse(node);
  }

  private LogicalPlan qualify(LogicalPlan node, List<String> parts) {
    String name = parts.get(parts.size() - 1);
    String qualifier =
        String.join(".", parts.subList(0, parts.size() - 1)).toLowerCase(Locale.ROOT);
    CatalogPlugin asked;
    if (qualifier.isEmpty() || (qualifier.equals(Procedures.NAMESPACE) && !isCatalog(qualifier))) {
      asked = new Catalogs(session).current();
    } else if (qualifier.equals(TableNames.SPARK_CATALOG)
        || qualifier.equals(TableNames.SPARK_CATALOG + "." + Procedures.NAMESPACE)) {
      asked = new Catalogs(session).named(TableNames.SPARK_CATALOG);
    } else {
      return node;
    }
    return !Shims.hasProcedures(asked) || isOnlyOurs(asked, parts)
        ? Nodes.with(
            node,
            "nameParts",
            Scala.seq(List.of(TableNames.METASTORE_CATALOG, Procedures.NAMESPACE, name)))
        : node;
  }

  /** Iceberg's catalogs have procedures of their own, in the namespace {@code system}. */
  private boolean isOnlyOurs(CatalogPlugin asked, List<String> parts) {
    String name = parts.get(parts.size() - 1);
    return !(asked instanceof ProcedureHost)
        && Procedures.has(name)
        && !Shims.hasProcedure(asked, TableNames.qualify(session, parts).name());
  }

  private boolean isCatalog(String name) {
    return session.conf().getOption("spark.sql.catalog." + name).isDefined();
  }
}
