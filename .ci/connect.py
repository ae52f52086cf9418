"""Uses the packaged jar from a Spark Connect client, on a server that it starts on loopback."""

import socket
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

from pyspark.errors import SparkRuntimeException
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

JAR = Path(__file__).resolve().parent.parent / "connector/target/javelin-spark.jar"
HOST = "127.0.0.1"
PETS = [(1, "black cat", [1.0, 0.0]), (2, "old dog", [0.0, 1.0]), (3, "old owl", [3.0, 4.0])]

spark: SparkSession
folder: Path


def start_server() -> int:
    """Returns the port once the server listens. The server ends with the tests."""
    with socket.create_server((HOST, 0)) as free:
        port = free.getsockname()[1]
    settings = {
        "spark.connect.grpc.binding.address": HOST,
        "spark.connect.grpc.binding.port": port,
        "spark.driver.host": HOST,
        "spark.ui.enabled": "false",
        "spark.sql.shuffle.partitions": 2,
        # The run is too short for the second compiler to pay.
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
    }
    command = ["spark-submit", "--master", "local[2]", "--jars", JAR]
    command += [f"--conf={key}={value}" for key, value in settings.items()]
    command += ["--class", "org.apache.spark.sql.connect.service.SparkConnectServer"]
    log = folder / "server.log"
    with log.open("w") as output:
        server = subprocess.Popen(command, cwd=folder, stdout=output, stderr=output)
    unittest.addModuleCleanup(server.wait)
    unittest.addModuleCleanup(server.kill)
    deadline = time.monotonic() + 120
    while server.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex((HOST, port)) == 0:
                return port
        time.sleep(0.2)
    raise RuntimeError(f"The server did not start:\n{log.read_text()}")


def setUpModule() -> None:
    global spark, folder
    scratch = tempfile.TemporaryDirectory()
    unittest.addModuleCleanup(scratch.cleanup)
    folder = Path(scratch.name)
    spark = SparkSession.builder.remote(f"sc://{HOST}:{start_server()}").create()
    unittest.addModuleCleanup(spark.stop)


def rows(frame: DataFrame) -> list[tuple]:
    return sorted(tuple(row) for row in frame.collect())


class ConnectTest(unittest.TestCase):
    def setUp(self) -> None:
        self.path = str(folder / f"{self.id()}.lance")
        self.table = f"lance.`{self.path}`"
        self.pets = spark.createDataFrame(PETS, "id INT, name STRING, emb ARRAY<FLOAT>").coalesce(1)
        self.pets.write.format("lance").option("emb.arrow.fixed-size-list.size", 2).save(self.path)

    def load(self, **options: object) -> DataFrame:
        return spark.read.format("lance").options(**options).load(self.path)

    def assert_gives(self, statement: str, *expected: tuple) -> None:
        self.assertEqual(rows(spark.sql(statement)), list(expected))

    def test_writes_and_reads(self) -> None:
        self.pets.write.format("lance").mode("append").save(self.path)
        self.assertEqual(self.load().count(), 6)
        self.pets.limit(1).write.format("lance").mode("overwrite").save(self.path)

        self.assertEqual(rows(self.load()), PETS[:1])
        self.assertEqual(rows(self.load(versionAsOf=1).where("id > 1")), PETS[1:])

    def test_a_sample_of_a_stated_version_stays(self) -> None:
        sample = self.load(versionAsOf=1).sample(0.99, seed=1)
        before = rows(sample)
        spark.sql(f"DELETE FROM {self.table}")

        self.assertTrue(before)
        self.assertEqual(rows(sample), before)

    def test_named_tables(self) -> None:
        spark.conf.set("spark.sql.catalog.shop", "dev.javelin.spark.LanceCatalog")
        spark.conf.set("spark.sql.catalog.shop.root", str(folder / "shop"))
        self.pets.writeTo("shop.pets").create()
        spark.table("shop.pets").write.format("lance").saveAsTable("pets")

        self.assertEqual(rows(spark.table("pets")), PETS)

    def test_row_changes(self) -> None:
        spark.sql(f"UPDATE {self.table} SET name = 'fox' WHERE id = 2")
        spark.sql(f"DELETE FROM {self.table} WHERE id = 3")
        source = self.pets.where("id != 2").withColumn("name", F.upper("name")).alias("s")
        merge = source.mergeInto(self.table, F.expr(f"s.id = `{self.path}`.id"))
        merge.whenMatched().updateAll().whenNotMatched().insertAll().merge()

        self.assert_gives(
            f"SELECT id, name FROM {self.table}", (1, "BLACK CAT"), (2, "fox"), (3, "OLD OWL")
        )

    def test_a_call_or_statement_runs_once(self) -> None:
        """A client sends a DataFrame's plan again for its schema, and for each action."""
        for statement, expected in {
            f"CALL restore('{self.path}', 1)": [(2,)],
            f"CALL lance.system.restore('{self.path}', 1)": [(3,)],
            f"RESTORE {self.table} TO VERSION AS OF 1": [(4,)],
        }.items():
            result = spark.sql(statement)
            self.assertEqual(result.columns, ["version"])
            self.assertEqual(rows(result), expected)
            self.assertEqual(rows(result.select("version")), expected)
        spark.sql("CALL restore(:path, 1)", {"path": self.path})

        self.assert_gives(f"SELECT max(version) FROM {self.table}.versions", (5,))

    def test_partition_by_on_a_path(self) -> None:
        """Spark passes the columns on only for the first. For the others, the jar finds them."""
        saved, appended, streamed = (f"{self.path}.{number}" for number in range(3))
        self.pets.write.format("lance").partitionBy("id").save(saved)
        self.pets.write.format("lance").partitionBy("id").mode("append").save(appended)
        stream = spark.readStream.format("lance").load(self.path).writeStream.format("lance")
        stream.partitionBy("id").trigger(availableNow=True).start(
            streamed, checkpointLocation=f"{streamed}.checkpoint"
        ).awaitTermination()

        for path in saved, appended, streamed:
            self.assert_gives(f"SHOW PARTITIONS lance.`{path}`", ("id=1",), ("id=2",), ("id=3",))

    def test_searches(self) -> None:
        spark.sql(f"CALL create_index('{self.path}', 'name', 'fts')")
        spark.sql(f"CALL create_index('{self.path}', 'emb', 'vector')")
        nearest = "SELECT id, _distance FROM vector_search(:path, :query, k => 1)"

        self.assertEqual(
            rows(spark.sql(nearest, {"path": self.path, "query": [0.0, 3.0]})), [(2, 4.0)]
        )
        self.assert_gives(f"SELECT id FROM search('{self.path}', 'owls')", (3,))
        self.assert_gives(
            f"SELECT id FROM hybrid_search('{self.path}', array(0, 1), 'dog', 1)", (2,)
        )

    def test_neighbour_join(self) -> None:
        queries = spark.createDataFrame(
            [("a", [3.0, 3.0]), ("b", [2.0, 0.0])], "who STRING, v ARRAY<FLOAT>"
        )
        join = "SELECT who, id FROM {queries} q, LATERAL vector_search(:path, q.v, k => 1)"

        self.assertEqual(
            rows(spark.sql(join, {"path": self.path}, queries=queries)), [("a", 3), ("b", 1)]
        )

    def test_distance_and_match_functions(self) -> None:
        owl = self.load().where(F.call_function("lance_match_phrase", "name", F.lit("old owl")))
        distances = owl.selectExpr(
            "vector_l2_distance(emb, array(0F, 0F))",
            "vector_inner_product(emb, emb)",
            "vector_cosine_similarity(emb, emb)",
        )

        self.assertEqual(rows(distances), [(5.0, 25.0, 1.0)])
        self.assert_gives(
            f"SELECT id, _score > 0 FROM {self.table}"
            " WHERE lance_match(name, 'old') AND lance_multi_match('dogs', name)",
            (2, True),
        )

    def test_errors_keep_their_condition(self) -> None:
        spark.conf.set("spark.sql.connect.serverStacktrace.enabled", "false")
        with self.assertRaises(SparkRuntimeException) as of_driver:
            spark.sql(f"CALL create_index('{self.path}', 'idd')")
        with self.assertRaises(SparkRuntimeException) as of_task:
            spark.sql(f"INSERT INTO {self.table} SELECT id, 'x', array(id) FROM range(1)")

        error = of_driver.exception
        self.assertEqual(error.getCondition(), "LANCE_INVALID_INPUT.COLUMN_NOT_FOUND")
        self.assertEqual(error.getSqlState(), "22023")
        self.assertEqual(error.getMessageParameters(), {"column": "idd"})
        self.assertEqual(str(error), "There is no column 'idd'. Choose from [id, name, emb]")
        self.assertEqual(of_task.exception.getCondition(), "LANCE_INVALID_INPUT.VALUE")


if __name__ == "__main__":
    unittest.main()
