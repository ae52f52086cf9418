package dev.javelin.examples;

import dev.javelin.format.table.Filter;
import dev.javelin.format.table.LanceTable;
import dev.javelin.format.table.Scan;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;

/** Writes, deletes, scans and travels in time with only the core and Apache Arrow. */
public final class WithoutSpark {
  private WithoutSpark() {}

  public static void main(String[] args) throws IOException {
    run(
        Files.createTempDirectory(Files.createDirectories(Path.of("target")), "cities-"),
        System.out);
  }

  /** Makes a table in the folder, and prints rows of two of its versions. */
  public static void run(Path folder, PrintStream out) throws IOException {
    LanceTable table = LanceTable.open(folder.toString());
    try (BufferAllocator allocator = new RootAllocator()) {
      try (VectorSchemaRoot batch = cities(allocator, "Lima", "Oslo", "Pune")) {
        table.create().from(batch);
      }
      table.latest().delete(Filter.equal("name", "Oslo"));

      Scan now = table.latest().scan().filter(Filter.atLeast("id", 1));
      print(now.toArrow(allocator), out);
      print(table.version(1).take(1).columns("name").toArrow(allocator), out);
    }
  }

  private static VectorSchemaRoot cities(BufferAllocator allocator, String... cities) {
    IntVector ids = new IntVector("id", allocator);
    VarCharVector names = new VarCharVector("name", allocator);
    for (int row = 0; row < cities.length; row++) {
      ids.setSafe(row, row);
      names.setSafe(row, cities[row].getBytes(StandardCharsets.UTF_8));
    }
    VectorSchemaRoot batch = VectorSchemaRoot.of(ids, names);
    batch.setRowCount(cities.length);
    return batch;
  }

  private static void print(ArrowReader rows, PrintStream out) throws IOException {
    try (rows) {
      while (rows.loadNextBatch()) {
        out.print(rows.getVectorSchemaRoot().contentToTSVString());
      }
    }
  }
}
