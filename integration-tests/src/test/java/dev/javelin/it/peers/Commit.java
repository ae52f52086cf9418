package dev.javelin.it.peers;

import static dev.javelin.it.peers.SharedTable.FRAGMENT_ROWS;
import static dev.javelin.it.peers.SharedTable.ROWS;

import dev.javelin.format.table.Alteration;
import dev.javelin.format.table.Filter;
import dev.javelin.format.testing.Schemas;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** What Javelin does to a shared table. Kinds of commit that cannot hide each other share one. */
enum Commit {
  APPEND_AND_DELETE(
      Like.DELETE,
      t -> {
        t.rows(List.of(ROWS, ROWS + 1), 0).withArrow(t.javelin().append()::from);
        delete(t);
        t.javelin().latest().delete(Filter.in("id", fragment(2)));
      }),
  SCHEMA_AND_PROPERTIES(
      Like.DELETE,
      t -> {
        t.javelin()
            .alter()
            .widenColumn("spare", Schemas.parse("spare int64").getFields().get(0))
            .commit();
        Alteration renames = t.javelin().alter().dropColumn("spare");
        t.indexedColumns().forEach(column -> renames.renameColumn(column, column + "_2"));
        renames.commit();
        t.javelin().alter().addColumn(Schemas.parse("spare int32").getFields().get(0)).commit();
        t.javelin().setProperty("owner", "search");
      }),
  UPDATE_ROWS(Like.UPDATE, t -> t.update("rows", t.updatedIds())),
  UPDATE_COLUMNS(Like.UPDATE, t -> t.update("columns", t.updatedIds())),
  UPDATE_WHOLE_FRAGMENT(Like.UPDATE, t -> t.update("auto", fragment(0))),
  UPDATE_OTHER_COLUMN(Like.DELETE, t -> t.update("columns", t.updatedIds(), List.of("spare"))),
  OVERLAY_AND_FOLD(
      Like.UPDATE,
      t -> {
        t.update("overlay", t.updatedIds());
        t.javelin()
            .optimize()
            .option("max_overlays_per_fragment", "0")
            .option("target_rows_per_fragment", "" + FRAGMENT_ROWS)
            .run();
      }),
  OPTIMIZE_AND_CLEANUP(
      Like.DELETE,
      t -> {
        delete(t);
        t.javelin().optimize().run();
        t.javelin().cleanup().keepVersions(1).run();
      }),
  OPTIMIZE_SOME_TWICE(
      Like.DELETE,
      t -> {
        Filter some = Filter.lessThan("id", 2 * FRAGMENT_ROWS);
        t.javelin().optimize().filter(some).run();
        delete(t);
        t.javelin().optimize().filter(some).run();
      }),
  SORT(
      Like.DELETE,
      t -> {
        delete(t);
        t.javelin().optimize().sortBy("id DESC").option("target_rows_per_fragment", "200").run();
      }),
  PARTITION(
      Like.DELETE,
      t -> {
        delete(t);
        // The first fragments lie in one partition and are joined, and the others are scattered.
        t.javelin().partitionBy("truncate(" + (2 * FRAGMENT_ROWS + 10) + ", id)");
        t.javelin().optimize().run();
      }),
  CLUSTER(
      Like.DELETE,
      t -> {
        delete(t);
        t.javelin().clusterBy("id");
        t.javelin().optimize().option("target_rows_per_fragment", "200").force(true).run();
      }),
  UPDATE_OPTIMIZE_AND_REINDEX(
      Like.UPDATE,
      t -> {
        t.update("columns", t.updatedIds());
        t.javelin().optimize().run();
        t.javelin().indexes().optimize();
      }),
  REPLACE_INDEXES(
      Like.DELETE,
      t -> {
        delete(t);
        t.javelin().indexes().create("btree", "btree", "btree_idx");
        t.javelin().indexes().drop("bitmap_idx");
        t.javelin().indexes().create("bitmap", "bitmap");
      }),
  RESTORE(
      Like.DELETE,
      t -> {
        long indexed = t.javelin().latest().version();
        t.rows(List.of(ROWS), 0).withArrow(t.javelin().overwrite()::from);
        t.javelin().restore(indexed);
      }),
  OVERWRITE(Like.DELETE, Commit::overwrite),
  OVERWRITE_AND_REINDEX(
      Like.DELETE,
      t -> {
        overwrite(t);
        t.javelin().indexes().optimize();
      });

  /** Lance's own operation whose faults excuse the same ones after a commit of Javelin's. */
  enum Like {
    DELETE,
    UPDATE
  }

  final Like like;
  final Consumer<SharedTable> action;

  Commit(Like like, Consumer<SharedTable> action) {
    this.like = like;
    this.action = action;
  }

  private static void delete(SharedTable table) {
    table.javelin().latest().delete(Filter.in("id", table.deletedIds()));
  }

  private static void overwrite(SharedTable table) {
    table
        .rows(IntStream.range(FRAGMENT_ROWS, ROWS).boxed().toList(), 0)
        .withArrow(table.javelin().overwrite()::from);
  }

  private static List<Integer> fragment(int id) {
    return IntStream.range(id * FRAGMENT_ROWS, (id + 1) * FRAGMENT_ROWS).boxed().toList();
  }
}
