package dev.javelin.spark.internal.property;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.internal.commit.Rules;
import java.util.Collection;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The properties in which a table with these keys holds a named constraint. */
public record ConstraintKeys(Collection<String> keys) {
  /** For a new constraint. One without a name gets a number. */
  public String toAdd(@Nullable String name) {
    if (name == null || name.isEmpty()) {
      return IntStream.iterate(1, number -> number + 1)
          .mapToObj(number -> "check_" + number)
          .filter(free -> holding(free).isEmpty())
          .map(this::toAdd)
          .findFirst()
          .orElseThrow();
    }
    if (!holding(name).isEmpty()) {
      throw new InvalidInputException(
          "The table has a constraint '%s' already. Drop it first, or choose another name."
              .formatted(name));
    }
    return Rules.CONSTRAINT_PREFIX + name;
  }

  public List<String> toDrop(String name, boolean ifExists) {
    if (holding(name).isEmpty() && !ifExists) {
      throw new InvalidInputException(
          "The table has no constraint '%s'. SHOW TBLPROPERTIES lists those that it has."
              .formatted(name));
    }
    return holding(name);
  }

  private List<String> holding(String name) {
    return keys.stream()
        .filter(key -> Rules.constraintName(key).filter(name::equalsIgnoreCase).isPresent())
        .toList();
  }
}
