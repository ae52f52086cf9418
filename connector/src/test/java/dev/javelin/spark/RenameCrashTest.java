package dev.javelin.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.javelin.format.table.LanceTable;
import dev.javelin.format.testing.Rows;
import dev.javelin.format.testing.Soak;
import dev.javelin.format.testing.TableFixture;
import dev.javelin.spark.testing.SqlTest;
import dev.javelin.spark.testing.StandIn;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A rename that dies at each of its writes to the store in turn. */
@Soak.Sampled
class RenameCrashTest extends SqlTest {
  private static final AtomicInteger WRITES_LEFT = new AtomicInteger();

  /** Refuses every write once the count is used up, as if the process had died. */
  public static final class Dying extends StandIn {
    private static void step() throws IOException {
      if (WRITES_LEFT.getAndDecrement() <= 0) {
        throw new IOException("Crashed");
      }
    }

    @Override
    protected OutputStream createOutputStreamWithMode(
        Path path, boolean append, FsPermission permission) throws IOException {
      step();
      return new FileOutputStream(pathToFile(path), append);
    }

    @Override
    public boolean rename(Path from, Path to) throws IOException {
      step();
      return super.rename(from, to);
    }

    @Override
    public boolean delete(Path path, boolean recursive) throws IOException {
      step();
      return super.delete(path, recursive);
    }

    @Override
    public void setPermission(Path path, FsPermission permission) {}
  }

  /** The first rename also starts the registry, and the way back removes a mark. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theTableKeepsItsRowsUnderExactlyOneName(boolean back) throws Exception {
    spark.conf().set("fs.hdfs.impl", Dying.class.getName());
    spark.conf().set("fs.hdfs.impl.disable.cache", "true");
    Identifier from = Identifier.of(new String[0], back ? "other" : "t");
    Identifier to = Identifier.of(new String[0], back ? "t" : "other");
    Set<Boolean> outcomes = new HashSet<>();
    boolean crashed = true;
    for (int writes = 0; crashed; writes += Soak.size(5, 1)) {
      var home = folder.resolve("after" + writes);
      new TableFixture(home.resolve("t.lance")).append(Rows.of("id int32", Rows.row(7)));
      WRITES_LEFT.set(Integer.MAX_VALUE);
      LanceCatalog catalog = new LanceCatalog();
      catalog.initialize(
          "far", new CaseInsensitiveStringMap(Map.of("root", "hdfs://stand-in" + home)));
      if (back) {
        catalog.renameTable(to, from);
      }

      WRITES_LEFT.set(writes);
      Throwable failure = catchThrowable(() -> catalog.renameTable(from, to));
      crashed = WRITES_LEFT.getAndSet(Integer.MAX_VALUE) < 0;

      boolean renamed = catalog.tableExists(to);
      assertThat(renamed || (crashed && failure != null)).as("after %d writes", writes).isTrue();
      assertThat(catalog.listTables(new String[0])).containsExactly(renamed ? to : from);
      outcomes.add(renamed);
      if (!renamed) {
        catalog.renameTable(from, to);
      }
      assertThat(catalog.tableExists(from)).isFalse();
      String location = catalog.loadTable(to).properties().get("location");
      LanceTable table = LanceTable.open(URI.create(location).getPath());
      assertThat(Rows.read(table.latest().scan()::toArrow).column("id")).containsExactly(7L);
    }
    assertThat(outcomes).containsExactlyInAnyOrder(false, true);
  }
}
