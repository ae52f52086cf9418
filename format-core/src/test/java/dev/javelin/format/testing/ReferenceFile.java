package dev.javelin.format.testing;

import static dev.javelin.format.testing.ReferenceTable.ALLOCATOR;

import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.lance.file.LanceFileReader;
import org.lance.file.LanceFileWriter;

/** Single data files, written and read by reference Lance 7. */
public final class ReferenceFile {
  private ReferenceFile() {}

  /** Writes at least one row, in the given file format version. */
  public static void write(Path file, String version, Rows rows) {
    try (ArrowReader reader = rows.toArrow(ALLOCATOR)) {
      reader.loadNextBatch();
      try (LanceFileWriter writer =
          LanceFileWriter.open(location(file), ALLOCATOR, reader, Optional.of(version), Map.of())) {
        writer.write(reader.getVectorSchemaRoot());
      }
    } catch (Exception e) {
      throw new ReferenceException(e);
    }
  }

  /** Gives what the file stores: JSON as JSONB bytes. */
  public static Rows read(Path file) {
    try (LanceFileReader reader = LanceFileReader.open(location(file), ALLOCATOR)) {
      return Rows.read(reader.readAll(null, null, 1024));
    } catch (Exception e) {
      throw new ReferenceException(e);
    }
  }

  private static String location(Path file) {
    return file.toAbsolutePath().toString();
  }
}
