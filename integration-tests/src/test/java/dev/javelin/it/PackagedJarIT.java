package dev.javelin.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.javelin.format.table.LanceTable;
import java.nio.file.Path;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import org.junit.jupiter.api.Test;

/** The one jar is what these tests run, and it cannot clash with anything that Spark ships. */
class PackagedJarIT {
  private static final Path JAR = Path.of(System.getProperty("javelin.jar"));

  @Test
  void holdsOnlyJavelinAndItsRelocatedProtobuf() throws Exception {
    try (JarFile jar = new JarFile(JAR.toFile())) {
      List<String> files =
          jar.stream().filter(entry -> !entry.isDirectory()).map(JarEntry::getName).toList();

      assertThat(files)
          .allMatch(name -> name.startsWith("dev/javelin/") || name.startsWith("META-INF/"))
          .noneMatch(name -> name.matches(".*\\.(so|dll|dylib)|META-INF/.*\\.class"))
          .contains(
              "dev/javelin/format/internal/shaded/protobuf/ByteString.class",
              "META-INF/LICENSE-protobuf",
              "META-INF/services/org.apache.spark.sql.sources.DataSourceRegister");
    }
  }

  @Test
  void isWhereTheCoreComesFrom() throws Exception {
    var source = LanceTable.class.getProtectionDomain().getCodeSource().getLocation().toURI();

    assertThat(Path.of(source).toRealPath()).isEqualTo(JAR.toRealPath());
  }
}
