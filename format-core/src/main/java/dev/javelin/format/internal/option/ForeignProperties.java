package dev.javelin.format.internal.option;

import dev.javelin.format.error.InvalidOptionException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Table properties by which Delta and Iceberg guard rows or history, and which guard none here. */
public final class ForeignProperties {
  private static final List<RefusedKeys> REFUSED =
      List.of(
          new RefusedKeys("txn(appid|version)", "Give it to each write as an option."),
          new RefusedKeys("writeupsertenabled", "Use MERGE.").unless("false"),
          new RefusedKeys("gcenabled", "Tag the versions that cleanup must keep.").unless("true"),
          new RefusedKeys(
              "delta(log|deletedfile)retentionduration|historyexpire.+",
              "Give cleanup older_than or keep_versions, and tag the versions that must stay."));

  private ForeignProperties() {}

  public static void refuseAmong(Map<String, String> properties) {
    properties.forEach(
        (key, value) -> {
          Optional<String> instead = RefusedKeys.instead(REFUSED, key, value);
          if (instead.isPresent()) {
            throw new InvalidOptionException(
                key, "The table property %s is not supported. %s".formatted(key, instead.get()));
          }
        });
  }
}
