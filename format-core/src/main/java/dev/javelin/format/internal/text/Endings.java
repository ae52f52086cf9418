package dev.javelin.format.internal.text;

import java.util.Arrays;
import java.util.Comparator;
import java.util.stream.Stream;

/** The endings that one step of a stemmer looks for. */
final class Endings {
  private static final int GROUPS = 32;

  private final String[][] byLastLetter = new String[GROUPS][];

  /** Takes them with spaces between. */
  Endings(String endings) {
    Arrays.setAll(
        byLastLetter,
        group ->
            Stream.of(endings.split(" "))
                .filter(ending -> ending.charAt(ending.length() - 1) % GROUPS == group)
                .sorted(Comparator.comparing(String::length).reversed())
                .toArray(String[]::new));
  }

  /** Those that end in a letter and perhaps a few more, longest first. Nobody changes the array. */
  String[] endingIn(char letter) {
    return byLastLetter[letter % GROUPS];
  }
}
