package dev.javelin.format.testing;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.Dependency;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.util.ArrayList;
import java.util.List;

/**
 * The layers of a module. A package may use only those after it, and one that is not listed counts
 * as its parent.
 *
 * @param order names under {@code root}, which is itself {@code ""} and counts for no other
 */
public record PackageOrder(String root, List<String> order) {
  /** Checks the main classes of the module that holds {@code member}. */
  public void assertHoldsBeside(Class<?> member) {
    List<String> upward = new ArrayList<>();
    var mainClasses = member.getProtectionDomain().getCodeSource().getLocation();
    JavaClasses classes =
        new ClassFileImporter()
            .withImportOption(file -> !file.contains("/proto/"))
            .importUrl(mainClasses);
    for (JavaClass source : classes.that(resideInAPackage(root + ".."))) {
      assertThat(rank(source)).as("the place of %s", source.getPackageName()).isNotNegative();
      for (Dependency dependency : source.getDirectDependenciesFromSelf()) {
        int target = rank(dependency.getTargetClass().getBaseComponentType());
        if (target >= 0 && target < rank(source)) {
          upward.add(dependency.getDescription());
        }
      }
    }
    assertThat(upward).isEmpty();
  }

  private int rank(JavaClass type) {
    for (int i = order.size() - 1; i >= 0; i--) {
      if (type.getName().startsWith(root + "." + order.get(i) + ".")) {
        return i;
      }
    }
    return type.getPackageName().equals(root) ? order.indexOf("") : -1;
  }
}
