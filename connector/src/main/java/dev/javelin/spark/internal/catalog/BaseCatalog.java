package dev.javelin.spark.internal.catalog;

import static java.util.Objects.requireNonNull;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.error.TableExistsException;
import dev.javelin.format.internal.commit.Undo;
import dev.javelin.format.internal.maintenance.TableConfig;
import dev.javelin.format.internal.maintenance.copy.CloneHolds;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.write.TableWrite;
import dev.javelin.spark.internal.convert.ColumnRules;
import dev.javelin.spark.internal.convert.Partitioning;
import dev.javelin.spark.internal.name.TableNames;
import dev.javelin.spark.internal.namespace.Address;
import dev.javelin.spark.internal.namespace.Metastore;
import dev.javelin.spark.internal.namespace.Namespace;
import dev.javelin.spark.internal.namespace.Paths;
import dev.javelin.spark.internal.namespace.Placement;
import dev.javelin.spark.internal.options.Dialect;
import dev.javelin.spark.internal.procedure.ProcedureHost;
import dev.javelin.spark.internal.property.TableProperties;
import dev.javelin.spark.internal.read.TransformFunction;
import dev.javelin.spark.internal.shim.StagingCatalog;
import dev.javelin.spark.internal.table.MetadataTable;
import dev.javelin.spark.internal.table.MetadataTables;
import dev.javelin.spark.internal.table.SparkTable;
import dev.javelin.spark.internal.table.StagedSparkTable;
import dev.javelin.spark.internal.version.AuditBranch;
import dev.javelin.spark.internal.version.Lookups;
import dev.javelin.spark.internal.version.TableRef;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.NoSuchFunctionException;
import org.apache.spark.sql.catalyst.analysis.NoSuchNamespaceException;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.catalyst.analysis.TableAlreadyExistsException;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import org.apache.spark.sql.connector.catalog.CatalogV2Util;
import org.apache.spark.sql.connector.catalog.Column;
import org.apache.spark.sql.connector.catalog.FunctionCatalog;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.StagedTable;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCatalogCapability;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.apache.spark.sql.connector.catalog.functions.UnboundFunction;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;

/** All that a catalog does with Lance tables. A subclass chooses its {@link Namespace}. */
public abstract class BaseCatalog
    implements TableNames.LanceTables, StagingCatalog, ProcedureHost, FunctionCatalog {
  private String name = "";
  private final Map<String, String> defaults = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  BaseCatalog() {}

  abstract Namespace namespace();

  Namespace namespaceOf(Identifier table) {
    return namespace();
  }

  /** A name of Spark's as the {@link Namespace} knows it. */
  List<String> levels(String[] namespace) {
    return List.of(namespace);
  }

  final List<String> levels(Identifier table) {
    return Stream.concat(levels(table.namespace()).stream(), Stream.of(table.name())).toList();
  }

  public final Dialect dialect() {
    return Dialect.ofClass(getClass().getName());
  }

  /** Whether the table with exactly this name is in a folder that a user gave as its location. */
  public final boolean isExternal(Identifier table) {
    return namespaceOf(table).isExternal(levels(table));
  }

  /** Write options among the catalog's own are the default properties of its new tables. */
  @Override
  public void initialize(String name, CaseInsensitiveStringMap options) {
    this.name = name;
    TableWrite.KEYS.stream()
        .filter(options::containsKey)
        .forEach(key -> defaults.put(key, options.get(key)));
    TableConfig.check(defaults);
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public Set<TableCatalogCapability> capabilities() {
    return EnumSet.of(
        TableCatalogCapability.SUPPORT_COLUMN_DEFAULT_VALUE,
        TableCatalogCapability.SUPPORTS_CREATE_TABLE_WITH_GENERATED_COLUMNS);
  }

  @Override
  public boolean tableExists(Identifier table) {
    return namespaceOf(table).exists(levels(table));
  }

  @Override
  public Identifier[] listTables(String[] namespace) throws NoSuchNamespaceException {
    return namespace().tables(levels(namespace)).stream()
        .map(table -> Identifier.of(namespace, table))
        .toArray(Identifier[]::new);
  }

  @Override
  public Table loadTable(Identifier table) throws NoSuchTableException {
    Table found = Lookups.once(Table.class, keyOf(table), () -> findLatest(table));
    if (found == null) {
      throw new NoSuchTableException(table);
    }
    return found;
  }

  @Override
  public Table loadTable(Identifier table, String version) throws NoSuchTableException {
    return load(table, ref -> unpinned(ref).atVersion(version));
  }

  @Override
  public Table loadTable(Identifier table, long micros) throws NoSuchTableException {
    return load(table, ref -> unpinned(ref).asOf(micros));
  }

  @Override
  public Table createTable(
      Identifier table, Column[] columns, Transform[] partitioning, Map<String, String> properties)
      throws TableAlreadyExistsException, NoSuchNamespaceException {
    String location = properties.get(PROP_LOCATION);
    if (location != null && !tableExists(table)) {
      StructType declared = ColumnRules.toStruct(columns);
      Placement placement = namespaceOf(table).place(levels(table), location, declared);
      boolean mayBePublished = false;
      try {
        TableRef ref = open(table, placement.folder());
        if (columns.length == 0 || ref.log().exists()) {
          SparkTable existing = SparkTable.load(nameOf(table), ref);
          TableProperties.checkPartitioning(existing, partitioning);
          TableProperties.checkDescribes(existing, declared, properties);
          mayBePublished = true;
          placement.publish().run();
          return existing;
        }
      } finally {
        if (!mayBePublished) {
          placement.withdraw().run();
        }
      }
    }
    Column[] stored = PipelineAlteration.isCalling() ? PipelineAlteration.asSeen(columns) : columns;
    StagedTable staged = stageCreate(table, stored, partitioning, properties);
    boolean created = false;
    try {
      staged.commitStagedChanges();
      created = true;
    } finally {
      if (!created) {
        staged.abortStagedChanges();
      }
    }
    return SparkTable.load(nameOf(table), requireNonNull(find(table)));
  }

  @Override
  public void create(Identifier table, StructType columns, Consumer<TableRef> commit) {
    if (tableExists(table)) {
      throw new TableExistsException(nameOf(table) + " exists. Drop it, or choose another name.");
    }
    Placement placement;
    try {
      placement = namespaceOf(table).place(levels(table), null, columns);
    } catch (NoSuchNamespaceException e) {
      throw new InvalidInputException("Cannot create " + nameOf(table) + ": " + e.getMessage(), e);
    }
    Undo.onFailure(
        () -> {
          commit.accept(open(table, placement.folder()));
          placement.publish().run();
          return table;
        },
        placement.withdraw());
  }

  @Override
  public StagedTable stageCreate(
      Identifier table, Column[] columns, Transform[] partitioning, Map<String, String> properties)
      throws TableAlreadyExistsException, NoSuchNamespaceException {
    if (tableExists(table)) {
      throw new TableAlreadyExistsException(table);
    }
    return stageNew(table, TableWrite.Mode.CREATE, columns, partitioning, properties);
  }

  @Override
  public StagedTable stageReplace(
      Identifier table, Column[] columns, Transform[] partitioning, Map<String, String> properties)
      throws NoSuchTableException {
    TableRef ref = find(table);
    if (ref == null) {
      throw new NoSuchTableException(table);
    }
    return stageOver(ref, table, columns, partitioning, properties);
  }

  @Override
  public StagedTable stageCreateOrReplace(
      Identifier table, Column[] columns, Transform[] partitioning, Map<String, String> properties)
      throws NoSuchNamespaceException {
    TableRef ref = find(table);
    // A new name may be for a folder that holds a table.
    TableWrite.Mode mode =
        properties.containsKey(PROP_LOCATION) ? TableWrite.Mode.REPLACE : TableWrite.Mode.CREATE;
    return ref == null
        ? stageNew(table, mode, columns, partitioning, properties)
        : stageOver(ref, table, columns, partitioning, properties);
  }

  @Override
  public Table alterTable(Identifier table, TableChange... changes) throws NoSuchTableException {
    TableRef ref = resolve(table);
    if (ref == null) {
      throw new NoSuchTableException(table);
    }
    ref = AuditBranch.forAltering(ref, nameOf(table), changes);
    Manifest altered =
        PipelineAlteration.isCalling()
            ? PipelineAlteration.commit(ref, changes)
            : TableAlteration.commit(ref, changes);
    return new SparkTable(nameOf(table), ref, altered);
  }

  @Override
  public boolean dropTable(Identifier table) {
    return drop(table, false);
  }

  @Override
  public boolean purgeTable(Identifier table) {
    return drop(table, true);
  }

  @Override
  public void renameTable(Identifier from, Identifier to)
      throws NoSuchTableException, TableAlreadyExistsException {
    if (!tableExists(from)) {
      throw new NoSuchTableException(from);
    }
    if (tableExists(to)) {
      throw new TableAlreadyExistsException(to);
    }
    namespaceOf(from).rename(levels(from), levels(to));
  }

  @Override
  public Identifier[] listFunctions(String[] namespace) {
    return TransformFunction.TRANSFORMS.stream()
        .filter(transform -> isSystem(namespace))
        .map(transform -> Identifier.of(namespace, transform.toString()))
        .toArray(Identifier[]::new);
  }

  /** Spark seeks the transforms of a layout outside any namespace. */
  @Override
  public UnboundFunction loadFunction(Identifier function) throws NoSuchFunctionException {
    return TransformFunction.named(function.name())
        .filter(found -> function.namespace().length == 0 || isSystem(function.namespace()))
        .orElseThrow(() -> new NoSuchFunctionException(function));
  }

  private static boolean isSystem(String[] namespace) {
    return namespace.length == 1 && namespace[0].equalsIgnoreCase("system");
  }

  /** The folder that exactly this name leads to, which may hold no table. */
  private @Nullable TableRef locate(Identifier table) {
    return Lookups.once(
        TableRef.class,
        keyOf(table),
        () -> {
          Address address = namespaceOf(table).locate(levels(table));
          return address == null ? null : open(table, address);
        });
  }

  /** The class that a user has named decides, but paths under ours follow the session. */
  private TableRef open(Identifier table, Address address) {
    TableRef ref = address.open();
    Namespace names = namespaceOf(table);
    return dialect() == Dialect.OWN && (names instanceof Paths || names instanceof Metastore)
        ? ref
        : ref.in(dialect());
  }

  private Object keyOf(Identifier table) {
    return List.of(this, TableNames.parts(table));
  }

  /** The main branch of the table with exactly this name, if it exists. */
  private @Nullable TableRef find(Identifier table) {
    TableRef ref = locate(table);
    return ref == null || !ref.log().exists() ? null : ref;
  }

  @Override
  public @Nullable TableRef resolve(Identifier table) {
    TableRef ref = find(table);
    return ref == null ? followSuffix(table) : ref;
  }

  private @Nullable TableRef followSuffix(Identifier table) {
    TableRef owner = TableNames.isRefSuffix(table.name()) ? resolveOwner(table) : null;
    return owner == null ? null : TableNames.follow(owner, table.name());
  }

  /** In {@code t.versions}, Spark takes {@code t} for a namespace and ignores the current one. */
  private @Nullable TableRef resolveOwner(Identifier suffixed) {
    List<String> owner = List.of(suffixed.namespace());
    if (owner.isEmpty()) {
      return null;
    }
    List<String> current = TableNames.currentNamespace(SparkSession.active(), this);
    List<String> inCurrent = Stream.concat(current.stream(), owner.stream()).toList();
    TableRef ref = resolve(TableNames.identifier(owner));
    return ref != null || current.isEmpty() || owner.size() > 1
        ? ref
        : find(TableNames.identifier(inCurrent));
  }

  /** One listing says both whether the table exists and which version is its latest. */
  private @Nullable Table findLatest(Identifier table) {
    TableRef ref = locate(table);
    ref = ref == null ? null : AuditBranch.forReading(ref);
    Manifest latest = ref == null ? null : ref.log().findLatest();
    return ref == null || latest == null
        ? findSuffixed(table, UnaryOperator.identity())
        : new SparkTable(nameOf(table), ref, latest);
  }

  /** This reads no later manifest, which may be damaged. */
  private Table load(Identifier table, UnaryOperator<TableRef> travel) throws NoSuchTableException {
    TableRef ref = find(table);
    Table found =
        ref == null
            ? findSuffixed(table, travel)
            : SparkTable.load(nameOf(table), travel.apply(ref));
    if (found == null) {
      throw new NoSuchTableException(table);
    }
    return found;
  }

  /** The branch, tag or metadata table that the last part of a name chooses. */
  private @Nullable Table findSuffixed(Identifier table, UnaryOperator<TableRef> travel) {
    TableRef ref = followSuffix(table);
    if (ref != null) {
      return SparkTable.load(nameOf(table), travel.apply(ref));
    }
    Optional<MetadataTables> kind = MetadataTables.named(table.name());
    TableRef owner = kind.isPresent() ? resolveOwner(table) : null;
    return owner == null ? null : new MetadataTable(nameOf(table), kind.get(), travel.apply(owner));
  }

  private boolean drop(Identifier table, boolean purge) {
    boolean exists = tableExists(table);
    if (exists
        && !purge
        && dialect() == Dialect.OFFICIAL
        && !(namespaceOf(table) instanceof Paths)) {
      namespaceOf(table).deregister(levels(table));
      return true;
    }
    TableRef ref = exists && (purge || !isExternal(table)) ? locate(table) : null;
    Runnable release = () -> {};
    if (ref != null) {
      CloneHolds.checkUnshared(ref.log(), "drop");
      release = CloneHolds.releaseOf(ref.log());
    }
    if (exists) {
      namespaceOf(table).drop(levels(table), purge);
      release.run();
    }
    return exists;
  }

  private StagedTable stageNew(
      Identifier table,
      TableWrite.Mode mode,
      Column[] columns,
      Transform[] partitioning,
      Map<String, String> given)
      throws NoSuchNamespaceException {
    if (TableNames.isRefSuffix(table.name()) && resolveOwner(table) != null) {
      throw new InvalidInputException(
          ("%s names a branch or a tag, which is not created or replaced like a table. Use CALL"
                  + " create_branch, and then INSERT OVERWRITE or insertInto.")
              .formatted(nameOf(table)));
    }
    Partitioning.check(partitioning, CatalogV2Util.v2ColumnsToStructType(columns));
    Map<String, String> properties = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    properties.putAll(given);
    defaults.forEach(properties::putIfAbsent);
    Map<String, String> kept = TableProperties.forNewTable(properties);
    StructType described = TableProperties.withPrimaryKey(columns, properties);
    Placement placement =
        namespaceOf(table).place(levels(table), given.get(PROP_LOCATION), described);
    TableRef ref = open(table, placement.folder());
    return new NewTable(
        new StagedSparkTable(nameOf(table), ref, mode, described, partitioning, kept), placement);
  }

  private StagedTable stageOver(
      TableRef ref,
      Identifier table,
      Column[] columns,
      Transform[] partitioning,
      Map<String, String> properties) {
    String location = properties.get(PROP_LOCATION);
    if (location != null && !ref.location().isAt(location)) {
      throw new InvalidInputException(
          "%s is at %s, and REPLACE cannot move it to %s. Drop it, then create it there."
              .formatted(nameOf(table), ref, location));
    }
    return new StagedSparkTable(
        nameOf(table),
        AuditBranch.forWriting(ref, false),
        TableWrite.Mode.REPLACE,
        TableProperties.withPrimaryKey(columns, properties),
        partitioning,
        TableProperties.forNewTable(properties));
  }

  private static TableRef unpinned(TableRef ref) {
    if (ref.pinned() != null) {
      throw new InvalidInputException("A tag names one version. Leave out the tag or the AS OF.");
    }
    return ref;
  }

  final String nameOf(Identifier table) {
    return TableNames.parts(table).stream()
        .map(QuotingUtils::quoteIfNeeded)
        .collect(Collectors.joining(".", name() + ".", ""));
  }
}
