package dev.javelin.spark.internal.procedure;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.javelin.format.internal.feed.ChangeFeed;
import dev.javelin.format.internal.feed.StreamPosition;
import dev.javelin.format.internal.host.HostException;
import dev.javelin.format.internal.maintenance.TableConfig;
import dev.javelin.format.internal.scan.MetadataColumn;
import dev.javelin.format.internal.search.HybridQuery;
import dev.javelin.format.internal.search.TextQuery;
import dev.javelin.format.internal.search.VectorQuery;
import dev.javelin.format.table.LanceTable;
import dev.javelin.spark.LanceDataSource;
import dev.javelin.spark.internal.catalog.NamespaceCatalog;
import dev.javelin.spark.internal.catalog.PathCatalog;
import dev.javelin.spark.internal.convert.ColumnProperties;
import dev.javelin.spark.internal.convert.SparkTypes;
import dev.javelin.spark.internal.name.TableNames;
import dev.javelin.spark.internal.options.OptionKeys;
import dev.javelin.spark.internal.options.SessionSettings;
import dev.javelin.spark.internal.read.BlobColumn;
import dev.javelin.spark.internal.read.ScanColumns;
import dev.javelin.spark.internal.read.TransformFunction;
import dev.javelin.spark.internal.search.FusedSearch;
import dev.javelin.spark.internal.search.WordSearch;
import dev.javelin.spark.internal.statement.Statements;
import dev.javelin.spark.internal.streaming.EpochWrite;
import dev.javelin.spark.internal.streaming.LanceStream;
import dev.javelin.spark.internal.streaming.StreamOffset;
import dev.javelin.spark.internal.table.MetadataTables;
import dev.javelin.spark.internal.version.AuditBranch;
import java.io.IOException;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Makes each change to what users can name a reviewed change of {@code docs/public-api.txt}. */
class PublicApiTest {
  private static final String LISTING = "docs/public-api.txt";

  @Test
  void theListingIsUpToDate() throws IOException {
    List<String> actual = Stream.concat(javaApi(), sparkApi()).distinct().toList();
    Path listing = Path.of(Files.isDirectory(Path.of("docs")) ? "." : "..", LISTING);
    if (Boolean.getBoolean("javelin.updateApi")) {
      Files.write(listing, actual);
    }

    assertThat(actual)
        .as("A released line never goes. To add one, run this test with -Djavelin.updateApi=true")
        .containsExactlyElementsOf(Files.readAllLines(listing));
  }

  @Test
  void noPublicMemberNamesAnInternalType() {
    assertThat(javaApi()).noneMatch(line -> line.contains(".internal."));
  }

  private static Stream<String> javaApi() {
    return Stream.of(LanceTable.class, LanceDataSource.class)
        .map(type -> type.getProtectionDomain().getCodeSource().getLocation())
        .flatMap(
            location ->
                new ClassFileImporter()
                        .withImportOption(file -> !file.contains("/internal/"))
                        .importUrl(location)
                        .stream())
        .filter(
            type ->
                type.getName()
                    .matches("dev\\.javelin\\.(format|spark)\\..*|.*\\.lance\\.spark\\..*"))
        .filter(type -> !type.getName().contains(".internal."))
        .<Class<?>>map(JavaClass::reflect)
        .filter(type -> Modifier.isPublic(type.getModifiers()))
        .flatMap(PublicApiTest::members)
        .sorted();
  }

  private static Stream<String> members(Class<?> type) {
    String kind = type.isInterface() ? "interface" : type.isEnum() ? "enum" : "class";
    Class<?> parent =
        type.getSuperclass() == HostException.class ? RuntimeException.class : type.getSuperclass();
    boolean showsParent = parent != null && Throwable.class.isAssignableFrom(parent);
    // Spark alone calls the members of the connector's classes.
    Stream<Executable> callable =
        type.getName().contains(".spark.")
            ? Stream.empty()
            : Stream.concat(
                Stream.of(type.getConstructors()), Stream.of(type.getDeclaredMethods()));
    return Stream.concat(
        Stream.of(
            type.getName() + " " + kind + (showsParent ? " extends " + parent.getName() : "")),
        callable
            .filter(member -> Modifier.isPublic(member.getModifiers()) && !member.isSynthetic())
            .map(member -> type.getName() + "#" + signature(member)));
  }

  private static String signature(Executable member) {
    String parameters =
        Arrays.stream(member.getGenericParameterTypes())
            .map(type -> type.getTypeName().replace("java.lang.", ""))
            .collect(Collectors.joining(", ", "(", ")"));
    if (!(member instanceof Method method)) {
      return "new" + parameters;
    }
    String result = method.getGenericReturnType().getTypeName().replace("java.lang.", "");
    String modifiers =
        Modifier.toString(method.getModifiers() & (Modifier.STATIC | Modifier.ABSTRACT));
    return (method.getName() + parameters + ": " + result + " " + modifiers).strip();
  }

  private static Stream<String> sparkApi() {
    return Stream.of(
            OptionKeys.ALL.stream().map(key -> "option " + key),
            TableConfig.KEYS.stream().map(key -> "property " + key),
            ColumnProperties.suffixes().stream().map(key -> "property <column>." + key),
            NamespaceCatalog.KEYS.stream().map(key -> "catalog option " + key),
            Stream.concat(SessionSettings.KEYS.stream(), Stream.of(AuditBranch.KEY))
                .map(key -> "setting " + key),
            Stream.of(
                "format " + new LanceDataSource().shortName(),
                "catalog " + TableNames.PATH_CATALOG,
                "catalog " + TableNames.METASTORE_CATALOG,
                "catalog " + PathCatalog.NAME,
                "namespace " + Procedures.NAMESPACE,
                "name <table>." + TableNames.BRANCH_PREFIX + "<branch>",
                "name <table>." + TableNames.TAG_PREFIX + "<tag>"),
            Stream.of(
                "checkpoint " + LanceStream.START_FILE,
                "checkpoint offset "
                    + new StreamOffset(new StreamPosition(7, Instant.EPOCH, true, 100)).json(),
                "checkpoint property " + EpochWrite.KEY_PREFIX + "<query id>"),
            Stream.concat(
                    Arrays.stream(MetadataColumn.values()).map(ScanColumns::metadataField),
                    Stream.of(
                        ChangeFeed.CHANGE_TYPE,
                        ChangeFeed.COMMIT_VERSION,
                        ChangeFeed.COMMIT_TIMESTAMP,
                        VectorQuery.DISTANCE,
                        TextQuery.SCORE,
                        HybridQuery.RELEVANCE))
                .map(column -> "column " + column.name() + " " + SparkTypes.typeOf(column).sql()),
            Arrays.stream(BlobColumn.values()).map(column -> "column <blob>" + column.suffix()),
            Arrays.stream(MetadataTables.values())
                .map(
                    t -> "table " + t.name().toLowerCase(Locale.ROOT) + ": " + t.columns().toDDL()),
            TransformFunction.TRANSFORMS.stream()
                .map(
                    transform ->
                        "function system." + new TransformFunction(transform).description()),
            Statements.describe().stream().map(form -> "statement " + form),
            Procedures.ALL.stream()
                .map(
                    p ->
                        "procedure %s(%s): %s"
                            .formatted(p.name(), describe(p.allParameters().stream()), p.result())),
            Stream.of(
                "function %s(%s)"
                    .formatted(ChangesFunction.NAME, describe(ChangesFunction.PARAMETERS.stream())),
                "function %s(%s)"
                    .formatted(SearchFunction.NAME, describe(SearchFunction.PARAMETERS.stream())),
                "function %s(%s)"
                    .formatted(
                        WordSearch.FUNCTION, describe(TextFunctions.SEARCH_PARAMETERS.stream())),
                "function %s(%s)"
                    .formatted(
                        FusedSearch.FUNCTION, describe(TextFunctions.HYBRID_PARAMETERS.stream())),
                "function " + MatchFunctions.MATCH,
                "function " + MatchFunctions.PHRASE,
                "function " + MatchFunctions.MULTI))
        .flatMap(Stream::sorted);
  }

  private static String describe(Stream<Parameter> parameters) {
    return parameters
        .map(p -> p.name() + (p.required() ? " " : "? ") + p.type().sql())
        .collect(Collectors.joining(", "));
  }
}
