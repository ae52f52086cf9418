package dev.javelin.spark.internal.procedure;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.javelin.format.internal.scan.MetadataColumn;
import dev.javelin.format.table.LanceTable;
import dev.javelin.spark.LanceDataSource;
import dev.javelin.spark.internal.convert.ColumnProperties;
import dev.javelin.spark.internal.options.OptionKeys;
import dev.javelin.spark.internal.table.MetadataTables;
import dev.javelin.spark.internal.table.TableProperties;
import java.io.IOException;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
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
        .flatMap(location -> new ClassFileImporter().importUrl(location).stream())
        .filter(type -> !type.getName().contains(".internal."))
        .<Class<?>>map(JavaClass::reflect)
        .filter(type -> Modifier.isPublic(type.getModifiers()))
        .flatMap(PublicApiTest::members)
        .sorted();
  }

  private static Stream<String> members(Class<?> type) {
    String kind = type.isInterface() ? "interface" : type.isEnum() ? "enum" : "class";
    Class<?> parent = type.getSuperclass();
    boolean showsParent = parent != null && Throwable.class.isAssignableFrom(parent);
    // Spark alone calls the members of the connector's two classes.
    Stream<Executable> callable =
        type.getName().startsWith("dev.javelin.spark")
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
            TableProperties.KNOWN.stream().map(key -> "property " + key),
            ColumnProperties.suffixes().stream().map(key -> "property <column>." + key),
            Arrays.stream(MetadataColumn.values()).map(column -> "column " + column.field()),
            Arrays.stream(MetadataTables.values())
                .map(
                    t -> "table " + t.name().toLowerCase(Locale.ROOT) + ": " + t.columns().toDDL()),
            Procedures.ALL.stream()
                .map(
                    p ->
                        "procedure %s(%s): %s"
                            .formatted(
                                p.name(),
                                describe(
                                    Stream.concat(
                                        Stream.of(Parameter.TABLE), p.parameters().stream())),
                                p.result())),
            Stream.of(
                "function %s(%s)"
                    .formatted(ChangesFunction.NAME, describe(ChangesFunction.PARAMETERS.stream())),
                "function %s(%s)"
                    .formatted(SearchFunction.NAME, describe(SearchFunction.PARAMETERS.stream()))))
        .flatMap(Stream::sorted);
  }

  private static String describe(Stream<Parameter> parameters) {
    return parameters
        .map(p -> p.name() + (p.required() ? " " : "? ") + p.type().sql())
        .collect(Collectors.joining(", "));
  }
}
