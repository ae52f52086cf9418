package dev.javelin.it.released;

import static dev.javelin.spark.testing.TestSpark.sortedRows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.javelin.spark.LanceCatalog;
import dev.javelin.spark.testing.StreamTest.QuickLocalFileSystem;
import dev.javelin.spark.testing.TestSpark;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.Trigger;
import org.apache.spark.sql.test.ExamplePoint;
import org.apache.spark.sql.test.ExamplePointUDT;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.PythonUserDefinedType;
import org.apache.spark.sql.types.StructType;

/** What only the connector stores: Spark's own types, catalogs, epochs and stream offsets. */
final class SparkSamples {
  private static final String COLUMNS =
      "c char(3), v varchar(4), s string collate UNICODE_CI, ym interval year to month,"
          + " hm interval hour to minute, doc variant, docs array<variant>, ntz timestamp_ntz,"
          + " emb array<float>";
  private static final String INSERT =
      "INSERT INTO typed VALUES ('ab', 'cd', 'Fig', INTERVAL '3-4' YEAR TO MONTH,"
          + " INTERVAL '5:06' HOUR TO MINUTE, parse_json('{\"a\":[1,2.5]}'),"
          + " array(parse_json('7')), TIMESTAMP_NTZ'1901-01-01 00:00:01', array(0.5, 2))";
  private static final StructType USER_TYPES =
      new StructType()
          .add("point", new ExamplePointUDT())
          .add("shape", new PythonUserDefinedType(DataTypes.IntegerType, "a.Shape", "cGlja2xl"))
          .add("id", "int", true, Metadata.fromJson("{\"comment\":\"key\",\"ml\":{\"rank\":3}}"));

  private SparkSamples() {}

  static List<Sample> all() {
    return List.of(
        new Sample("spark-types", SparkSamples::writeTypes, SparkSamples::checkTypes),
        new Sample("catalog", SparkSamples::writeCatalog, SparkSamples::checkCatalog),
        new Sample("dropped-table", SparkSamples::writeDropped, SparkSamples::checkDropped),
        new Sample("waiting-index", SparkSamples::writeWaiting, SparkSamples::checkWaiting),
        new Sample("column-counts", SparkSamples::writeCounts, SparkSamples::checkCounts),
        new Sample("rules", SparkSamples::writeRules, SparkSamples::checkRules),
        new Sample("statements", SparkSamples::writeStatements, SparkSamples::checkStatements),
        new Sample("swapped-tables", SparkSamples::writeSwapped, SparkSamples::checkSwapped),
        new Sample("stream", SparkSamples::writeStream, SparkSamples::checkStream),
        new Sample("finished-stream", SparkSamples::writeFinished, SparkSamples::checkFinished));
  }

  private static void writeTypes(Path root) {
    SparkSession spark = session(root);
    spark.sql(
        "CREATE TABLE typed (%s) TBLPROPERTIES ('emb.arrow.fixed-size-list.size' = 2)"
            .formatted(COLUMNS));
    spark.sql(INSERT);
    appendUserTypes(spark, root);
  }

  private static void checkTypes(Path root) {
    SparkSession spark = session(root);
    spark.sql(INSERT);
    appendUserTypes(spark, root);

    assertThat(sql(spark, "DESCRIBE typed").stream().map(row -> row.replace(",null]", "]")))
        .containsExactlyInAnyOrder(
            "[c,char(3)]",
            "[v,varchar(4)]",
            "[s,string collate UNICODE_CI]",
            "[ym,interval year to month]",
            "[hm,interval hour to minute]",
            "[doc,variant]",
            "[docs,array<variant>]",
            "[ntz,timestamp_ntz]",
            "[emb,array<float>]");
    String row = "[ab ,cd,Fig,P3Y4M,PT5H6M,{\"a\":[1,2.5]},7,1901-01-01T00:00:01,[0.5, 2.0]]";
    assertThat(
            sql(
                spark,
                "SELECT c, v, s, ym, hm, doc, docs[0], ntz, string(emb) FROM typed WHERE s = 'fig'"))
        .containsExactly(row, row);
    assertThatThrownBy(() -> spark.sql("INSERT INTO typed (emb) VALUES (array(1))"))
        .hasMessageContaining("vectors of 2 items");
    assertThat(spark.table("points").schema().json()).isEqualTo(USER_TYPES.json());
    assertThat(sql(spark, "SELECT point, id FROM points"))
        .containsExactly("[(1.0, 2.5),7]", "[(1.0, 2.5),7]");
  }

  private static void appendUserTypes(SparkSession spark, Path root) {
    Row row = RowFactory.create(new ExamplePoint(1, 2.5), null, 7);
    Dataset<Row> rows = spark.createDataFrame(List.of(row), USER_TYPES);
    rows.write().format("lance").mode("append").save(root.resolve("points.lance").toString());
  }

  private static void writeRules(Path root) {
    SparkSession spark = session(root);
    List.of(
            "CREATE TABLE ruled (id INT, twice INT GENERATED ALWAYS AS (id * 2))"
                + " TBLPROPERTIES ('javelin.constraints.positive' = 'id > 0')",
            "INSERT INTO ruled (id) VALUES (1)",
            "ALTER TABLE ruled ADD COLUMN state STRING DEFAULT 'new'",
            "ALTER TABLE ruled SET TBLPROPERTIES ('javelin.append_only' = true)")
        .forEach(spark::sql);
  }

  private static void checkRules(Path root) {
    SparkSession spark = session(root);
    spark.sql("INSERT INTO ruled (id) VALUES (2)");

    assertThatThrownBy(() -> spark.sql("INSERT INTO ruled (id) VALUES (0)"))
        .hasMessageContaining("'positive'");
    assertThatThrownBy(() -> spark.sql("DELETE FROM ruled")).hasMessageContaining("append-only");
    assertThat(sql(spark, "TABLE ruled")).containsExactly("[1,2,new]", "[2,4,new]");
  }

  private static void writeStatements(Path root) {
    SparkSession spark = session(root);
    List.of(
            "CREATE TABLE t (id INT, s VARCHAR(1))",
            "INSERT INTO t VALUES (1, 'a'), (2, 'b')",
            "ALTER TABLE t ALTER COLUMN s TYPE VARCHAR(2)",
            "MERGE INTO t USING (SELECT explode(array(1, 2, 3)) AS id) v ON t.id = v.id"
                + " WHEN MATCHED AND t.id = 1 THEN DELETE WHEN MATCHED THEN UPDATE SET s = 'bb'"
                + " WHEN NOT MATCHED THEN INSERT (id) VALUES (v.id)")
        .forEach(spark::sql);
  }

  private static void checkStatements(Path root) {
    SparkSession spark = session(root);
    assertThat(
            sql(
                spark,
                "SELECT statement, inserted_rows, updated_rows, deleted_rows FROM t.versions"
                    + " WHERE version = 4"))
        .containsExactly("[MERGE,1,1,1]");
    assertThat(sql(spark, "DESCRIBE t")).contains("[s,varchar(2),null]");
    assertThat(sql(spark, "TABLE t")).containsExactly("[2,bb]", "[3,null]");
  }

  /** A renamed table keeps its folder, so each name is that of the other's folder. */
  private static void writeSwapped(Path root) {
    SparkSession spark = session(root);
    List.of(
            "CREATE TABLE a AS SELECT 1 AS id",
            "CREATE TABLE b AS SELECT 2 AS id",
            "ALTER TABLE a RENAME TO c",
            "ALTER TABLE b RENAME TO a",
            "ALTER TABLE c RENAME TO b")
        .forEach(spark::sql);
  }

  private static void checkSwapped(Path root) {
    SparkSession spark = session(root);
    assertThat(sql(spark, "SHOW TABLES")).containsExactly("[,a,false]", "[,b,false]");
    assertThat(sql(spark, "TABLE a")).containsExactly("[2]");
    spark.sql("DROP TABLE a");
    assertThat(sql(spark, "TABLE b")).containsExactly("[1]");
  }

  private static void writeCatalog(Path root) {
    SparkSession spark = session(root);
    List.of(
            "CREATE NAMESPACE sales COMMENT 'By region'",
            "CREATE NAMESPACE sales.north",
            "CREATE TABLE sales.north.draft AS SELECT 1 AS id",
            "ALTER TABLE sales.north.draft RENAME TO sales.north.Orders",
            "CREATE TABLE placed LOCATION 'elsewhere' AS SELECT 2 AS id",
            "CREATE TABLE top COMMENT 'Cleaned up' TBLPROPERTIES ('javelin.update_mode' = 'rows')"
                + " AS SELECT 3 AS id, 'secret' AS erased",
            "ALTER TABLE top DROP COLUMN erased",
            "CALL optimize('top')",
            "CALL cleanup('top', keep_versions => 1)")
        .forEach(spark::sql);
  }

  private static void checkCatalog(Path root) throws Exception {
    SparkSession spark = session(root);
    spark.sql("CREATE TABLE sales.added AS SELECT 4 AS id");
    List<String> tables = List.of("sales.north.Orders", "placed", "top", "sales.added");
    for (int i = 0; i < tables.size(); i++) {
      spark.sql("INSERT INTO " + tables.get(i) + " VALUES (9)");
      assertThat(sortedRows(spark.table(tables.get(i))))
          .containsExactly("[" + (i + 1) + "]", "[9]");
    }

    assertThat(sql(spark, "SHOW NAMESPACES IN sales")).containsExactly("[sales.north]");
    assertThat(sql(spark, "DESCRIBE NAMESPACE sales")).contains("[Comment,By region]");
    assertThat(sql(spark, "SHOW TABLES")).containsExactly("[,placed,false]", "[,top,false]");
    assertThat(sql(spark, "SHOW TABLES IN sales.north"))
        .containsExactly("[sales.north,Orders,false]");
    assertThat(sql(spark, "SHOW TBLPROPERTIES top")).contains("[javelin.update_mode,rows]");
    assertThat(spark.catalog().getTable("top").description()).isEqualTo("Cleaned up");
    assertThat(sql(spark, "SELECT count(application_id) FROM placed.versions"))
        .containsExactly("[2]");
  }

  private static void writeDropped(Path root) {
    SparkSession spark = session(root);
    spark.conf().set("spark.sql.catalog.official", "org.lance.spark.LanceNamespaceSparkCatalog");
    spark.conf().set("spark.sql.catalog.official.root", root.toString());
    spark.sql("CREATE TABLE kept AS SELECT 1 AS id");
    spark.sql("DROP TABLE official.kept");
  }

  private static void checkDropped(Path root) {
    SparkSession spark = session(root);
    assertThat(sql(spark, "SHOW TABLES")).isEmpty();
    spark.sql("CREATE TABLE back LOCATION 'kept.lance'");
    assertThat(sql(spark, "TABLE back")).containsExactly("[1]");
  }

  private static void writeWaiting(Path root) {
    SparkSession spark = session(root);
    spark.sql("CREATE TABLE t AS SELECT named_struct('a b', 'Running') AS s");
    spark.sql(
        "ALTER TABLE t CREATE INDEX i USING fts (s.`a b`) WITH (train = false, stem = false)");
  }

  private static void checkWaiting(Path root) {
    SparkSession spark = session(root);
    assertThat(sql(spark, "ALTER TABLE t REFRESH INDEX i")).containsExactly("[1,1,i]");
    assertThat(sql(spark, "SELECT s FROM search('t', 'running')")).containsExactly("[[Running]]");
    assertThat(sql(spark, "SELECT s FROM search('t', 'run')")).isEmpty();
  }

  private static void writeCounts(Path root) {
    SparkSession spark = session(root);
    spark.sql("CREATE TABLE counted AS FROM VALUES ('a'), ('a'), ('bcde'), (NULL) v(s) SELECT s");
    spark.sql("ANALYZE TABLE counted COMPUTE STATISTICS FOR ALL COLUMNS");
  }

  private static void checkCounts(Path root) {
    assertThat(sql(session(root), "DESCRIBE EXTENDED counted s"))
        .contains("[distinct_count,2]", "[num_nulls,1]", "[avg_col_len,2]", "[max_col_len,4]");
  }

  /**
   * Leaves a checkpoint as after a crash in the middle of the first snapshot: the sink has epoch 1,
   * and Spark has not noted that.
   */
  private static void writeStream(Path root) throws Exception {
    SparkSession spark = session(root);
    spark.sql("CREATE TABLE source AS SELECT id FROM range(0, 5, 1, 1)");

    assertThatThrownBy(() -> copyStream(spark, root, "IF(id = 4, raise_error('crash'), id) AS id"))
        .hasStackTraceContaining("crash");
    Files.delete(root.resolve("checkpoint/offsets/2"));
    Files.delete(root.resolve("checkpoint/commits/1"));
  }

  private static void checkStream(Path root) throws Exception {
    SparkSession spark = session(root);
    assertThat(sql(spark, "SELECT id FROM sink")).containsExactly("[0]", "[1]", "[2]", "[3]");
    spark.sql("INSERT INTO source VALUES (5)");

    copyStream(spark, root, "id");

    assertThat(sql(spark, "SELECT id FROM sink"))
        .containsExactly("[0]", "[1]", "[2]", "[3]", "[4]", "[5]");
  }

  /** The version that the stream reached is gone, so only the offset's digest identifies it. */
  private static void writeFinished(Path root) throws Exception {
    SparkSession spark = session(root);
    spark.sql("CREATE TABLE source AS SELECT 1 AS id");
    copyStream(spark, root, "id");
    spark.sql("INSERT INTO source VALUES (2)");
    spark.sql("CALL cleanup('source', keep_versions => 1)");
  }

  private static void checkFinished(Path root) throws Exception {
    SparkSession spark = session(root);
    assertThat(root.resolve("checkpoint/offsets/0")).content().contains("\"files\":");

    copyStream(spark, root, "id");

    assertThat(sql(spark, "SELECT id FROM sink")).containsExactly("[1]", "[2]");
  }

  private static void copyStream(SparkSession spark, Path root, String column) throws Exception {
    spark.conf().set("fs.file.impl", QuickLocalFileSystem.class.getName());
    spark.conf().set("fs.file.impl.disable.cache", "true");
    spark
        .conf()
        .set(
            "spark.sql.streaming.checkpointFileManagerClass",
            "org.apache.spark.sql.execution.streaming.FileSystemBasedCheckpointFileManager");
    spark
        .readStream()
        .format("lance")
        .option("maxRowsPerTrigger", 2)
        .load(root.resolve("source.lance").toString())
        .selectExpr(column)
        .writeStream()
        .format("lance")
        .option("checkpointLocation", root.resolve("checkpoint").toString())
        .trigger(Trigger.AvailableNow())
        .start(root.resolve("sink.lance").toString())
        .awaitTermination();
  }

  private static SparkSession session(Path root) {
    SparkSession spark = TestSpark.newSession();
    spark.conf().set("spark.sql.catalog.sample", LanceCatalog.class.getName());
    spark.conf().set("spark.sql.catalog.sample.root", root.toString());
    spark.sql("USE sample");
    return spark;
  }

  private static List<String> sql(SparkSession spark, String statement) {
    return sortedRows(spark.sql(statement));
  }
}
