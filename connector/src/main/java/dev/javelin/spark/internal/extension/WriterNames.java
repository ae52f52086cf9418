package dev.javelin.spark.internal.extension;

import dev.javelin.spark.internal.catalog.MetastoreCatalog;
import dev.javelin.spark.internal.name.TableNames;
import dev.javelin.spark.internal.property.TableProperties;
import dev.javelin.spark.internal.shim.CallingWriter;
import dev.javelin.spark.internal.shim.Shims;
import dev.javelin.spark.internal.table.SparkTable;
import java.util.List;
import java.util.Optional;
import org.apache.commons.lang3.ClassUtils;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.catalog.V1Table;

/**
 * Sends {@code insertInto} and {@code saveAsTable} on a Lance table to our catalog. For a name in
 * {@code spark_catalog} and no format, Spark makes no plan that a rule could mend: {@code
 * insertInto} drops its options, such as {@code branch}, and an overwrite by {@code saveAsTable}
 * drops the table. Both ask the parser for the name first.
 */
record WriterNames(SparkSession session) {
  /** Enough for the parsers of other extensions, which lie between the caller and ours. */
  private static final int FRAMES = 24;

  /** The name that the parser's caller gets for the one that it has parsed. */
  List<String> redirect(List<String> parts) {
    String caller = writerMethod();
    boolean inserts = caller.startsWith("insertInto");
    return inserts || caller.startsWith("saveAsTable")
        ? session.withActive(
            () ->
                inOurCatalog(parts, inserts)
                    .map(name -> TableNames.parts(TableNames.METASTORE_CATALOG, name))
                    .orElse(parts))
        : parts;
  }

  /** The method of a DataFrame's writer that asks for a name, or nothing for any other caller. */
  private static String writerMethod() {
    return StackWalker.getInstance()
        .walk(
            frames ->
                frames
                    .limit(FRAMES)
                    .filter(
                        frame ->
                            ClassUtils.getPackageName(frame.getClassName())
                                .equals(Shims.WRITER.getPackageName()))
                    .findFirst())
        .filter(frame -> frame.getClassName().equals(Shims.WRITER.getName()))
        .map(StackWalker.StackFrame::getMethodName)
        .orElse("");
  }

  private Optional<Identifier> inOurCatalog(List<String> parts, boolean takesViews) {
    OwnCatalogs.register();

    TableNames.Qualified name = TableNames.qualify(session, parts);
    if (!name.isInMetastore()) {
      return Optional.empty();
    }
    Identifier ours =
        takesViews && TableNames.isTempView(session, parts)
            ? MetastoreCatalog.ofTemporaryView(parts)
            : name.name();
    return TableNames.find(session, new TableNames.Qualified(name.catalog(), ours))
        .filter(SparkTable.class::isInstance)
        .map(table -> ours)
        .or(() -> takesViews ? Optional.empty() : converted(name));
  }

  /** For an overwrite as Lance of a table of Spark's own formats, which Spark would drop first. */
  private Optional<Identifier> converted(TableNames.Qualified name) {
    if (name.name().namespace().length > 1
        || CallingWriter.overwritingFormat().filter(TableProperties::isLance).isEmpty()) {
      return Optional.empty();
    }
    try {
      return ((TableCatalog) name.catalog()).loadTable(name.name()) instanceof V1Table old
          ? Optional.of(MetastoreCatalog.replacing(old.v1Table().identifier()))
          : Optional.empty();
    } catch (NoSuchTableException e) {
      return Optional.empty();
    }
  }
}
