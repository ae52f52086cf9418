package dev.javelin.it.storage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.javelin.format.testing.ReferenceTable;
import dev.javelin.spark.LanceCatalog;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A name node and a data node in this JVM, on loopback. */
class HdfsIT extends RemoteStoreContract {
  private static MiniDFSCluster cluster;

  HdfsIT() {
    super(cluster.getURI() + "/" + UUID.randomUUID(), Map.of("dfs.replication", "1"), Map.of());
  }

  @BeforeAll
  static void start(@TempDir Path disk) throws IOException {
    cluster = new MiniDFSCluster.Builder(new Configuration(), disk.toFile()).build();
    cluster.waitActive();
  }

  @AfterAll
  static void stop() {
    cluster.shutdown();
  }

  @Test
  void asTheDefaultFileSystemItTakesPlainPathsButNotLocalOnes() {
    spark.conf().set("fs.defaultFS", cluster.getURI().toString());
    spark.conf().set("spark.sql.catalog.near", LanceCatalog.class.getName());
    spark.conf().set("spark.sql.catalog.near.root", "file:" + folder);

    append(folder + "/plain", 0, 3);
    spark.sql("CREATE TABLE near.t AS SELECT * FROM range(2)");

    assertIdsBelow(load(cluster.getURI().toString() + folder + "/plain"), 3);
    assertThat(folder.resolve("plain")).doesNotExist();
    assertThat(ReferenceTable.at(folder.resolve("t.lance")).scan().size()).isEqualTo(2);
  }
}
