package dev.javelin.spark.internal.options;

import java.util.Objects;
import java.util.Optional;

/** The official connector's jar, with which ours shares class names and the format's name. */
public final class OfficialJar {
  /** Each of its releases has this class, and our jar does not. */
  private static final String TELLTALE = "LanceDataset.class";

  private OfficialJar() {}

  /** What to tell the user, if that jar is there too. */
  public static Optional<String> clash() {
    ClassLoader loader =
        Objects.requireNonNullElse(
            Thread.currentThread().getContextClassLoader(), OfficialJar.class.getClassLoader());
    return Dialect.PACKAGES.stream()
        .map(name -> loader.getResource(name.replace('.', '/') + TELLTALE))
        .filter(Objects::nonNull)
        .findFirst()
        .map(
            found ->
                ("Spark has both Javelin's jar and the official Lance connector's (%s). They share"
                        + " class names and the format lance, so Javelin is off. Remove one, and"
                        + " start Spark again.")
                    .formatted(found.getPath().replaceFirst("!/.*", "")));
  }
}
