package dev.javelin.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.javelin.format.table.LanceTable;
import dev.javelin.format.testing.Schemas;
import dev.javelin.spark.testing.TestSpark;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.stream.StreamSupport;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.xpath.XPathFactory;
import javax.xml.xpath.XPathNodes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.w3c.dom.Node;

/** The jar is what these tests run. Neither it nor Spark 3.5's clashes with what Spark ships. */
class PackagedJarIT {
  private static final Path JAR = Path.of(System.getProperty("javelin.jar"));

  @ParameterizedTest
  @ValueSource(strings = {"javelin-spark.jar", "javelin-spark-3.5.jar"})
  void holdsOnlyJavelinAndItsRelocatedLibraries(String file) throws Exception {
    Path jar = JAR.resolveSibling(file);
    assertThat(Files.size(jar)).isLessThan(10_000_000);
    assertThat(files(jar))
        .allMatch(name -> name.matches("(dev/javelin|META-INF|(org|com/lancedb)/lance/spark)/.*"))
        .noneMatch(name -> name.matches(".*\\.(so|dll|dylib)|META-INF/.*\\.class"))
        .contains(
            "dev/javelin/format/internal/shaded/protobuf/ByteString.class",
            "dev/javelin/format/internal/shaded/snowball/ext/TamilStemmer.class",
            "META-INF/LICENSE",
            "META-INF/LICENSE-protobuf",
            "META-INF/LICENSE-snowball",
            "META-INF/services/org.apache.spark.sql.SparkSessionExtensionsProvider",
            "META-INF/services/org.apache.spark.sql.sources.DataSourceRegister");
  }

  @Test
  void sourcesAndJavadocCoverTheCoreToo() throws Exception {
    assertThat(files(JAR.resolveSibling("javelin-spark-sources.jar")))
        .contains(
            "dev/javelin/spark/LanceCatalog.java", "dev/javelin/format/table/LanceTable.java");
    assertThat(files(JAR.resolveSibling("javelin-spark-javadoc.jar")))
        .contains("dev/javelin/spark/LanceCatalog.html", "dev/javelin/format/table/LanceTable.html")
        .noneMatch(name -> name.contains("/internal/"));
  }

  @Test
  void publishedPomsBringOnlyWhatTheJarsLack() throws Exception {
    assertThat(inheritedDependencies("connector")).isEmpty();
    assertThat(inheritedDependencies("connector/spark3.5")).isEmpty();
    assertThat(inheritedDependencies("format-core"))
        .containsExactlyInAnyOrder(
            "arrow-vector",
            "arrow-memory-core",
            "arrow-memory-netty",
            "jackson-databind",
            "commons-text",
            "guava",
            "zstd-jni",
            "lz4-java",
            "RoaringBitmap");
  }

  @Test
  void signsTableVersionsWithItsRelease(@TempDir Path folder) throws Exception {
    LanceTable.open(folder.toString()).create().empty(Schemas.parse("id int32"));
    String release = select("connector", "/project/parent/version").get(0);

    var writers = TestSpark.newSession().sql("SELECT writer FROM lance.`" + folder + "`.versions");

    assertThat(TestSpark.rows(writers)).containsExactly("[javelin " + release + "]");
  }

  @Test
  void isWhereTheCoreComesFrom() throws Exception {
    var source = LanceTable.class.getProtectionDomain().getCodeSource().getLocation().toURI();

    assertThat(Path.of(source).toRealPath()).isEqualTo(JAR.toRealPath());
  }

  private static List<String> files(Path archive) throws IOException {
    try (JarFile jar = new JarFile(archive.toFile())) {
      return jar.stream().filter(entry -> !entry.isDirectory()).map(JarEntry::getName).toList();
    }
  }

  private static List<String> inheritedDependencies(String module) throws Exception {
    return select(
        module,
        "/project/dependencies/dependency[not(scope='test' or scope='provided' or optional='true')]/artifactId");
  }

  /** Reads the POM that {@code mvn install} publishes for a module. */
  private static List<String> select(String module, String path) throws Exception {
    Path pom = JAR.resolve("../../..").normalize().resolve(module + "/dependency-reduced-pom.xml");
    var document =
        DocumentBuilderFactory.newDefaultInstance().newDocumentBuilder().parse(pom.toFile());
    var nodes =
        XPathFactory.newDefaultInstance()
            .newXPath()
            .evaluateExpression(path, document, XPathNodes.class);
    return StreamSupport.stream(nodes.spliterator(), false).map(Node::getTextContent).toList();
  }
}
