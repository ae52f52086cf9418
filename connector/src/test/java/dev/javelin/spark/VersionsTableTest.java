package dev.javelin.spark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.javelin.format.internal.commit.Committer;
import dev.javelin.format.internal.commit.MapChanges;
import dev.javelin.format.internal.commit.UpdateConfig;
import dev.javelin.format.internal.manifest.ManifestNaming;
import dev.javelin.format.internal.manifest.TableLog;
import dev.javelin.spark.testing.SqlTest;
import dev.javelin.spark.testing.StandIn;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.Path;
import org.junit.jupiter.api.Test;

class VersionsTableTest extends SqlTest {
  private static final Set<Long> READ = ConcurrentHashMap.newKeySet();

  /** Notes the versions whose manifests are read. */
  public static final class Watched extends StandIn {
    @Override
    public FSDataInputStream open(Path file, int bufferSize) throws IOException {
      READ.add(ManifestNaming.versionOf(file.getName()));
      return super.open(file, bufferSize);
    }
  }

  @Test
  void aFilterOrALimitReadsOnlyTheManifestsThatItNeeds() {
    sql("CREATE TABLE t (id INT)");
    TableLog log = log("t");
    for (int i = 2; i <= 9; i++) {
      new Committer(log, log.latest()).commit(new UpdateConfig(MapChanges.of(Map.of("k", "" + i))));
    }
    spark.conf().set("fs.hdfs.impl", Watched.class.getName());
    spark.conf().set("spark.sql.catalog.far", LanceCatalog.class.getName());
    spark.conf().set("spark.sql.catalog.far.root", "hdfs://versions-table" + root);
    String third = "timestamp = TIMESTAMP '" + log.version(3).timestamp() + "'";
    assertThat(versions("WHERE " + third)).containsExactly(3L);
    assertThat(versions("WHERE version % 4 = 0 LIMIT 1")).containsExactly(4L);
    assertThat(versions("ORDER BY -version LIMIT 1")).containsExactly(9L);
    assertThat(READ).contains(4L);

    READ.clear();
    assertThat(versions("LIMIT 2 OFFSET 1")).containsExactly(2L, 3L);
    assertThat(versions("ORDER BY version DESC LIMIT 2")).containsExactly(9L, 8L);
    assertThat(versions("WHERE version <= 6 ORDER BY version DESC LIMIT 2"))
        .containsExactly(6L, 5L);
    assertThat(versions("WHERE version IN (2, 7, 70, NULL)")).containsExactly(2L, 7L);
    assertThat(versions("WHERE version < 2 OR version > 7 AND version <= 8"))
        .containsExactly(1L, 8L);
    assertThat(versions("WHERE version >= 9 AND rows = 0")).containsExactly(9L);
    assertThat(READ).doesNotContain(4L);
    assertThat(versions("WHERE timestamp > current_timestamp() + INTERVAL 1 HOUR")).isEmpty();
    assertThat(versions("WHERE timestamp < TIMESTAMP '2020-01-01'")).isEmpty();
    assertThat(READ).doesNotContain(4L);
  }

  private List<Long> versions(String clauses) {
    return query("SELECT version FROM far.t.versions " + clauses).collectAsList().stream()
        .map(row -> row.getLong(0))
        .toList();
  }
}
