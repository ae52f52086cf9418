package dev.javelin.spark.internal.extension;

import static dev.javelin.spark.internal.shim.Scala.asJava;
import static dev.javelin.spark.internal.shim.Scala.seq;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.spark.internal.catalog.PathCatalog;
import dev.javelin.spark.internal.convert.SparkTypes;
import dev.javelin.spark.internal.name.TableNames;
import dev.javelin.spark.internal.options.Dialect;
import dev.javelin.spark.internal.read.BlobColumn;
import dev.javelin.spark.internal.shim.Nodes;
import dev.javelin.spark.internal.table.PathTarget;
import dev.javelin.spark.internal.table.SparkTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.UnresolvedIdentifier;
import org.apache.spark.sql.catalyst.analysis.UnresolvedRelation;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.InsertIntoStatement;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MergeIntoTable;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.catalyst.plans.logical.V2CreateTableAsSelectPlan;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.types.StructType;
import scala.Option;

/** Has a write of {@link BlobDescriptors} to a Lance table copy the blobs that they describe. */
record BlobCopies(SparkSession session) {
  /** The nodes that pass on any column that their children gain, with no effect on their rows. */
  private static final Set<String> PASSING =
      Set.of(
          "Filter",
          "Sort",
          "GlobalLimit",
          "LocalLimit",
          "Offset",
          "Sample",
          "Join",
          "Window",
          "SubqueryAlias",
          "View",
          "WithCTE",
          "ResolvedHint",
          "Repartition",
          "RepartitionByExpression",
          "RebalancePartitions");

  /** A plan that has gained a column with the bytes of a blob. */
  private record Widened(LogicalPlan plan, Attribute bytes) {}

  LogicalPlan copyBytes(LogicalPlan node) {
    if (node instanceof V2WriteCommand write) {
      return withBytes(node, (LogicalPlan) write.table(), write.query());
    } else if (node instanceof InsertIntoStatement insert) {
      return withBytes(node, insert.table(), insert.query());
    } else if (node instanceof V2CreateTableAsSelectPlan create) {
      return withBytes(node, create.name(), create.query());
    }
    return node instanceof MergeIntoTable merge
        ? withBytes(node, merge.targetTable(), merge.sourceTable())
        : node;
  }

  private LogicalPlan withBytes(LogicalPlan write, LogicalPlan target, LogicalPlan given) {
    boolean mayDescribe = given.resolved() ? describes(given) : Dialect.isOfficialAnywhere(session);
    if (!mayDescribe || !isLance(write, target)) {
      return write;
    }
    LogicalPlan query = given.resolved() ? given : LookAhead.at(session, given);
    if (!query.resolved() || !describes(query)) {
      return write;
    }
    List<NamedExpression> columns = new ArrayList<>();
    for (Attribute column : asJava(query.output())) {
      if (BlobDescriptors.isDescriptor(column)) {
        Widened widened = widen(query, column, column.name());
        query = widened.plan();
        columns.add(
            new Alias(
                widened.bytes(),
                column.name(),
                NamedExpression.newExprId(),
                column.qualifier(),
                Option.empty(),
                seq(List.of())));
      } else {
        columns.add(column);
      }
    }
    return Nodes.replacing(write, given, new Project(seq(columns), query));
  }

  private static boolean describes(LogicalPlan query) {
    return query.output().exists(BlobDescriptors::isDescriptor);
  }

  private boolean isLance(LogicalPlan write, LogicalPlan target) {
    if (target instanceof SubqueryAlias alias) {
      return isLance(write, alias.child());
    } else if (target instanceof UnresolvedRelation relation) {
      return TableNames.find(session, relation).isPresent();
    } else if (target instanceof UnresolvedIdentifier identifier) {
      TableNames.Qualified name = TableNames.qualify(session, asJava(identifier.nameParts()));
      return name.isInMetastore()
          ? MetastoreDdl.usesLance(write)
          : name.catalog() instanceof TableNames.LanceTables
              || name.catalog() instanceof PathCatalog;
    }
    return target instanceof DataSourceV2Relation relation
        && (relation.table() instanceof SparkTable || relation.table() instanceof PathTarget);
  }

  /** Follows a descriptor down to its table, and brings the blob's bytes up beside it. */
  private static Widened widen(LogicalPlan plan, Attribute descriptor, String written) {
    if (plan instanceof DataSourceV2Relation relation
        && relation.table() instanceof SparkTable table) {
      return withBytesColumn(relation, table, descriptor);
    }
    if (plan instanceof Project project) {
      Expression value =
          (Expression)
              project.projectList().find(item -> item.exprId().equals(descriptor.exprId())).get();
      // A view casts each of its columns to the type that it has.
      while (value instanceof Alias || value instanceof Cast) {
        value = value.children().head();
      }
      if (value instanceof Attribute source && BlobDescriptors.isDescriptor(source)) {
        Widened child = widen(project.child(), source, written);
        List<NamedExpression> items = new ArrayList<>(asJava(project.projectList()));
        if (!project.outputSet().contains((NamedExpression) child.bytes())) {
          items.add(child.bytes());
        }
        return new Widened(new Project(seq(items), child.plan()), child.bytes());
      }
    } else if (PASSING.contains(plan.nodeName())) {
      List<LogicalPlan> children = new ArrayList<>(asJava(plan.children()));
      for (int i = children.size() - 1; i >= 0; i--) {
        if (children.get(i).outputSet().contains((NamedExpression) descriptor)) {
          Widened child = widen(children.get(i), descriptor, written);
          children.set(i, child.plan());
          LogicalPlan parent = plan.withNewChildren(seq(children));
          // An outer join makes it nullable, and an alias qualifies it.
          return new Widened(
              parent, parent.output().find(column -> column.semanticEquals(child.bytes())).get());
        }
      }
    }
    throw new InvalidInputException(
        ("Column '%s' holds descriptors of blobs, which cannot be followed to their bytes through"
                + " a %s. Select <column>%s from the blobs' table in place of that column.")
            .formatted(written, plan.nodeName(), BlobColumn.BYTES.suffix()));
  }

  private static Widened withBytesColumn(
      DataSourceV2Relation relation, SparkTable table, Attribute descriptor) {
    List<Attribute> output = new ArrayList<>(asJava(relation.output()));
    String column =
        output.stream().filter(descriptor::semanticEquals).findFirst().orElseThrow().name();
    Field blob = Schema.find(table.loaded().schema().fields(), column).orElseThrow();
    String name = column + BlobColumn.BYTES.suffix();
    if (output.stream().noneMatch(other -> other.name().equals(name))) {
      StructType bytes = new StructType().add(SparkTypes.toSpark(blob.withName(name)));
      output.addAll(Nodes.attributes(bytes));
    }
    return new Widened(
        Nodes.with(relation, "output", seq(output)),
        output.stream().filter(other -> other.name().equals(name)).findFirst().orElseThrow());
  }
}
