package dev.javelin.format.internal.util;

import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Finds the name that a user probably meant. */
public final class Spelling {
  private Spelling() {}

  /** The candidate within a typing slip of the word, ignoring case and separators. */
  public static Optional<String> nearest(String word, Collection<String> candidates) {
    String typed = fold(word);
    return candidates.stream()
        .filter(candidate -> isSlip(typed, fold(candidate)))
        .min(
            Comparator.<String>comparingInt(candidate -> distance(typed, fold(candidate)))
                .thenComparing(Comparator.naturalOrder()));
  }

  /** A sentence to end an error with, or nothing. */
  public static String suggestion(String word, Collection<String> candidates) {
    return nearest(word, candidates).map(name -> " Did you mean '" + name + "'?").orElse("");
  }

  /** Whether a word is one of these names, whatever its letter case and separators. */
  public static boolean isAmong(String word, Collection<String> names) {
    return names.stream().map(Spelling::fold).anyMatch(fold(word)::equals);
  }

  /** A name without its letter case and separators. */
  public static String fold(String name) {
    return name.toLowerCase(Locale.ROOT)
        .replace("_", "")
        .replace("-", "")
        .replace(".", "")
        .replace(" ", "");
  }

  /**
   * Swapping two letters takes two edits. Only the same letters get that allowance, since an option
   * that is near one of ours is refused, and may be another program's.
   */
  private static boolean isSlip(String typed, String name) {
    int slips = typed.length() < 5 ? 0 : typed.length() < 9 ? 1 : 2;
    boolean sameLetters =
        Arrays.equals(typed.chars().sorted().toArray(), name.chars().sorted().toArray());
    return distance(typed, name) <= (sameLetters ? 2 * slips : slips);
  }

  private static int distance(String a, String b) {
    return LevenshteinDistance.getDefaultInstance().apply(a, b);
  }
}
