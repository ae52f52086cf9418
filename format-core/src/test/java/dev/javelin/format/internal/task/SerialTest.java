package dev.javelin.format.internal.task;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.io.ObjectInputStream;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class SerialTest {
  @Test
  void viewsOfCollectionsTravel() {
    Object views = List.of(List.of(1, 2, 3).subList(1, 3), Map.of("key", 1).keySet());

    Object received = Serial.fromBytes(Serial.toBytes(views));

    assertThat(received).isEqualTo(List.of(List.of(2, 3), Set.of("key")));
  }

  /** So nothing that it reads from a store, or is given by a user, can get there. */
  @Test
  void theCoreNeverUsesJavaDeserialization() {
    var mainClasses = Serial.class.getProtectionDomain().getCodeSource().getLocation();
    noClasses()
        .that()
        .doNotBelongToAnyOf(Serial.class)
        .and()
        .resideOutsideOfPackage("..shaded..")
        .should()
        .callMethod(Serial.class, "fromBytes", byte[].class)
        .orShould()
        .dependOnClassesThat()
        .areAssignableTo(ObjectInputStream.class)
        .check(
            new ClassFileImporter()
                .withImportOption(file -> !file.contains("/proto/"))
                .importUrl(mainClasses));
  }
}
