package dev.javelin.spark.internal.name;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.error.TableNotFoundException;
import dev.javelin.format.internal.hadoop.StoreSettings;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.spark.internal.options.StorageOptions;
import dev.javelin.spark.internal.shim.Scala;
import dev.javelin.spark.internal.table.SparkTable;
import dev.javelin.spark.internal.version.TableRef;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.AnalysisContext;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.catalyst.analysis.UnresolvedRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.catalyst.plans.logical.View;
import org.apache.spark.sql.connector.catalog.CatalogPlugin;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Finds tables by the names that users type, in a session's catalogs. */
public final class TableNames {
  /** The catalog of {@code lance.`/path`}. */
  public static final String PATH_CATALOG = "lance";

  public static final String SPARK_CATALOG = "spark_catalog";

  /** The catalog that serves the Lance tables of {@link #SPARK_CATALOG}. */
  public static final String METASTORE_CATALOG = "lance_metastore";

  public static final String BRANCH_PREFIX = "branch_";
  public static final String TAG_PREFIX = "tag_";

  private static final Pattern ABSOLUTE = Pattern.compile("^(/|[A-Za-z][A-Za-z0-9+.-]+:/)");
  private static final Pattern REF = Pattern.compile("(?is)(branch|tag)_(.+)");

  /** A name with its catalog and namespace filled in. */
  public record Qualified(CatalogPlugin catalog, Identifier name) {
    /** Whether Spark's own catalog would serve it. */
    public boolean isInMetastore() {
      return catalog.name().equalsIgnoreCase(SPARK_CATALOG) && !(catalog instanceof LanceTables);
    }
  }

  private TableNames() {}

  public static boolean isAbsolutePath(String text) {
    return ABSOLUTE.matcher(text).find();
  }

  /** Whether this last part of a name, as in {@code t.branch_dev}, chooses a branch or a tag. */
  public static boolean isRefSuffix(String part) {
    return REF.matcher(part).matches();
  }

  public static TableRef follow(TableRef table, String refSuffix) {
    String name = refSuffix.substring(refSuffix.indexOf('_') + 1);
    return refSuffix.regionMatches(true, 0, TAG_PREFIX, 0, TAG_PREFIX.length())
        ? table.atTag(name)
        : table.onBranch(name);
  }

  /** The current namespace if this is the current catalog, and otherwise none. */
  public static List<String> currentNamespace(SparkSession session, CatalogPlugin catalog) {
    Catalogs catalogs = new Catalogs(session);
    return catalogs.current().name().equals(catalog.name())
        ? catalogs.currentNamespace()
        : List.of();
  }

  /** The full name of a table in a catalog. */
  public static List<String> parts(String catalog, Identifier name) {
    return Stream.concat(Stream.of(catalog), parts(name).stream()).toList();
  }

  public static List<String> parts(Identifier name) {
    return Stream.concat(Arrays.stream(name.namespace()), Stream.of(name.name())).toList();
  }

  public static Identifier identifier(List<String> parts) {
    int last = parts.size() - 1;
    return Identifier.of(parts.subList(0, last).toArray(String[]::new), parts.get(last));
  }

  /** Completes a name as Spark would in this statement, or in the view that it is expanding. */
  public static Qualified qualify(SparkSession session, List<String> parts) {
    Catalogs catalogs = new Catalogs(session);
    if (parts.size() > 1 && catalogs.exists(parts.get(0))) {
      return new Qualified(
          catalogs.named(parts.get(0)), identifier(parts.subList(1, parts.size())));
    }
    List<String> view = Scala.asJava(AnalysisContext.get().catalogAndNamespace());
    CatalogPlugin catalog = view.isEmpty() ? catalogs.current() : catalogs.named(view.get(0));
    List<String> namespace =
        view.isEmpty() ? catalogs.currentNamespace() : view.subList(1, view.size());
    return new Qualified(
        catalog,
        parts.size() > 1
            ? identifier(parts)
            : Identifier.of(namespace.toArray(String[]::new), parts.get(0)));
  }

  public static boolean isTempView(SparkSession session, List<String> parts) {
    return session.sessionState().catalog().isTempView(Scala.seq(parts));
  }

  /** The Lance table, or metadata table, that a query names, unless a temporary view hides it. */
  public static Optional<Table> find(SparkSession session, UnresolvedRelation relation) {
    List<String> parts = Scala.asJava(relation.multipartIdentifier());
    return isTempView(session, parts) ? Optional.empty() : find(session, qualify(session, parts));
  }

  /** The Lance table, or metadata table, with this name. Other catalogs are not asked. */
  public static Optional<Table> find(SparkSession session, Qualified name) {
    CatalogPlugin catalog = catalogOf(session, name);
    try {
      return catalog instanceof LanceTables tables
          ? Optional.of(tables.loadTable(name.name()))
          : Optional.empty();
    } catch (NoSuchTableException e) {
      return Optional.empty();
    }
  }

  /**
   * The table that the {@code table} argument of a procedure or function names.
   *
   * @param text a name, a temporary view of a whole table, or a path
   * @param home the catalog in which to look first, unless it is the current one
   */
  public static TableRef resolve(SparkSession session, String text, @Nullable CatalogPlugin home) {
    if (isPath(text)) {
      return ofPath(text, home);
    }
    List<String> parts = Schema.splitName(text.strip());
    List<Qualified> candidates = new ArrayList<>();
    inHome(session, parts, home).ifPresent(candidates::add);
    boolean isView = isTempView(session, parts) && mayUseTempView(text);
    if (!isView) {
      candidates.add(qualify(session, parts));
    }
    for (Qualified candidate : candidates) {
      if (catalogOf(session, candidate) instanceof LanceTables tables) {
        TableRef table = tables.resolve(candidate.name());
        if (table != null) {
          return table;
        }
      }
    }
    if (isView) {
      return ofView(session, text);
    }
    if (text.endsWith(".lance")) {
      return ofPath(text, home);
    }
    throw new TableNotFoundException(
        "There is no Lance table %s. Give a name as in a query, or a path such as /data/t.lance."
            .formatted(
                candidates.stream()
                    .map(name -> name.catalog().name() + "." + name.name())
                    .collect(Collectors.joining(" or "))));
  }

  /** A procedure that is called through a catalog reaches a path with that catalog's settings. */
  private static TableRef ofPath(String path, @Nullable CatalogPlugin home) {
    StoreSettings own = home == null ? StoreSettings.NONE : StorageOptions.ofCatalog(home.name());
    return own.isEmpty() ? TableRef.of(path) : TableRef.of(path, own);
  }

  /** Has {@code commit} start a table that a procedure's argument names as in {@link #resolve}. */
  public static void create(
      SparkSession session,
      String text,
      @Nullable CatalogPlugin home,
      StructType columns,
      Consumer<TableRef> commit) {
    if (isPath(text) || text.endsWith(".lance")) {
      commit.accept(ofPath(text, home));
      return;
    }
    List<String> parts = Schema.splitName(text.strip());
    Qualified name = inHome(session, parts, home).orElseGet(() -> qualify(session, parts));
    CatalogPlugin catalog = catalogOf(session, name);
    if (!(catalog instanceof LanceTables tables)) {
      throw new InvalidInputException(
          "The catalog %s cannot hold a Lance table. Choose another, or give a path."
              .formatted(catalog.name()));
    }
    tables.create(name.name(), columns, commit);
  }

  /**
   * A view's text must keep its meaning when a temporary view takes the name of its table. Spark
   * does not see a name in a string, so it is listed with the statement's temporary functions:
   * Spark refuses to store a view that has any, and gives a temporary view its list back.
   */
  private static boolean mayUseTempView(String name) {
    AnalysisContext analysis = AnalysisContext.get();
    if (analysis.catalogAndNamespace().isEmpty()) {
      analysis.referredTempFunctionNames().add(name);
    }
    return analysis.referredTempFunctionNames().contains(name);
  }

  private static boolean isPath(String text) {
    return isAbsolutePath(text) || (text.contains("/") && !text.contains("`"));
  }

  /** The name in the catalog whose procedure was called, if it could be meant for that one. */
  private static Optional<Qualified> inHome(
      SparkSession session, List<String> parts, @Nullable CatalogPlugin home) {
    Catalogs catalogs = new Catalogs(session);
    return home == null
            || List.of(METASTORE_CATALOG, catalogs.current().name()).contains(home.name())
            || (parts.size() > 1 && catalogs.exists(parts.get(0)))
        ? Optional.empty()
        : Optional.of(new Qualified(home, identifier(parts)));
  }

  /** The table that a plan is, under any aliases and views of all of it. */
  public static Optional<SparkTable> behindViews(LogicalPlan plan) {
    if (plan instanceof SubqueryAlias || plan instanceof View) {
      return behindViews(plan.children().head());
    }
    return plan instanceof DataSourceV2Relation relation
            && relation.table() instanceof SparkTable table
        ? Optional.of(table)
        : Optional.empty();
  }

  private static TableRef ofView(SparkSession session, String name) {
    return behindViews(session.table(name).queryExecution().analyzed())
        .orElseThrow(
            () ->
                new TableNotFoundException(
                    "%s is a temporary view of a query, and not a Lance table. Give the table's full name or its path."
                        .formatted(name)))
        .ref();
  }

  /** The catalog that has the Lance table of a name, if there is one. */
  public static CatalogPlugin catalogOf(SparkSession session, Qualified name) {
    return name.isInMetastore() ? new Catalogs(session).named(METASTORE_CATALOG) : name.catalog();
  }

  /** Marks the catalogs whose tables are all Lance tables. */
  public interface LanceTables extends TableCatalog {
    /**
     * The table, branch or tag with this name, whatever the session's audit branch. This does not
     * read the latest manifest, which may be what a procedure is called to repair.
     */
    @Nullable TableRef resolve(Identifier table);

    /** Finds a folder for a new table, has its first version committed there, and names it. */
    void create(Identifier table, StructType columns, Consumer<TableRef> commit);
  }
}
