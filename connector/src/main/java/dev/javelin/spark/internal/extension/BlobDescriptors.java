package dev.javelin.spark.internal.extension;

import dev.javelin.format.internal.blob.BlobViews;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.spark.internal.convert.SparkTypes;
import dev.javelin.spark.internal.name.TableNames;
import dev.javelin.spark.internal.options.Dialect;
import dev.javelin.spark.internal.property.TableProperties;
import dev.javelin.spark.internal.shim.Nodes;
import dev.javelin.spark.internal.shim.Scala;
import dev.javelin.spark.internal.shim.Shims;
import dev.javelin.spark.internal.table.SparkTable;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.RelationTimeTravel;
import org.apache.spark.sql.catalyst.analysis.UnresolvedRelation;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.plans.logical.DeleteFromTable;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MergeIntoTable;
import org.apache.spark.sql.catalyst.plans.logical.UpdateTable;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.MetadataBuilder;

/**
 * Has a batch read under the official connector's names give the descriptors of v2 blobs, as that
 * connector does. The table itself keeps a binary column, so statements still write bytes to it.
 */
record BlobDescriptors(SparkSession session) {
  private static final String KEY = "javelin:blob-descriptor";
  private static final Metadata MARK = new MetadataBuilder().putBoolean(KEY, true).build();

  /** On a statement's target, and on the copy of a read that this rule looks ahead at. */
  private static final TreeNodeTag<Boolean> AS_STORED = new TreeNodeTag<>("lanceBlobsAsStored");

  static boolean isDescriptor(Attribute column) {
    return column.metadata().contains(KEY);
  }

  LogicalPlan show(LogicalPlan node) {
    if (node instanceof UpdateTable
        || node instanceof DeleteFromTable
        || node instanceof MergeIntoTable) {
      Scala.asJava(node.children().head().collectLeaves())
          .forEach(target -> target.setTagValue(AS_STORED, true));
    }
    return node.getTagValue(AS_STORED).isEmpty() && isOfficialRead(node)
        ? described(LookAhead.at(session, tagged(node)))
        : node;
  }

  private boolean isOfficialRead(LogicalPlan node) {
    LogicalPlan read = node instanceof RelationTimeTravel travel ? travel.relation() : node;
    if (Shims.isLoadedPath(read)) {
      return Nodes.get(read, "table") instanceof SparkTable table && hasDescriptors(table);
    }
    if (!(read instanceof UnresolvedRelation relation)) {
      return Shims.formatToRead(node)
          .filter(TableProperties::isLance)
          .filter(
              format ->
                  Dialect.ofClass(format) == Dialect.OFFICIAL
                      || Dialect.isOfficialAnywhere(session))
          .isPresent();
    }
    return !relation.isStreaming()
        && Dialect.isOfficialAnywhere(session)
        && TableNames.find(session, relation).orElse(null) instanceof SparkTable table
        && table.ref().dialect() == Dialect.OFFICIAL
        && (read != node || hasDescriptors(table));
  }

  private static boolean hasDescriptors(SparkTable table) {
    return table.ref().dialect() == Dialect.OFFICIAL
        && table.loaded().schema().fields().stream().anyMatch(Field::isBlobV2);
  }

  private static LogicalPlan tagged(LogicalPlan read) {
    LogicalPlan copy = Nodes.copyOf(read);
    copy.setTagValue(AS_STORED, true);
    return copy;
  }

  private static LogicalPlan described(LogicalPlan node) {
    if (!(node instanceof DataSourceV2Relation relation
        && relation.table() instanceof SparkTable table
        && table.ref().dialect() == Dialect.OFFICIAL)) {
      return node.mapChildren(BlobDescriptors::described);
    }
    Schema stored = table.loaded().schema();
    return Nodes.mapOutput(
        node,
        column ->
            Schema.find(stored.fields(), column.name())
                .filter(Field::isBlobV2)
                .map(blob -> descriptor(column, blob))
                .orElse(column));
  }

  private static AttributeReference descriptor(AttributeReference column, Field blob) {
    return column.withDataType(SparkTypes.typeOf(BlobViews.descriptor(blob))).withMetadata(MARK);
  }
}
