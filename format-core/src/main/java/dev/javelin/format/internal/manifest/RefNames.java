package dev.javelin.format.internal.manifest;

import dev.javelin.format.error.CorruptDataException;
import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.storage.ObjectStore;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.regex.Pattern;

/** The rules for naming tags and branches, and the files that the names stand for. */
final class RefNames {
  static final String TAGS = TableLayout.REFS + "/tags";
  static final String BRANCHES = TableLayout.REFS + "/branches";

  private static final String SUFFIX = ".json";
  private static final Pattern WORD = Pattern.compile("[\\p{IsAlphabetic}\\p{N}._-]+");
  private static final String RULE =
      "Use letters, digits, '.', '-' and '_', with no '..' and no '.lock' at the end";

  private RefNames() {}

  static String checkTag(String name) {
    if (!isWord(name) || name.startsWith(".") || name.endsWith(".") || name.endsWith(".lock")) {
      throw new InvalidInputException(
          "'" + name + "' cannot name a tag. " + RULE + ", and no '.' at either end.");
    }
    return name;
  }

  static String checkBranch(String name) {
    List<String> parts = List.of(name.split("/", -1));
    if (!parts.stream().allMatch(RefNames::isWord) || name.endsWith(".lock")) {
      throw new InvalidInputException(
          "'" + name + "' cannot name a branch. " + RULE + "; '/' may separate parts.");
    }
    if (name.equals(TableLog.MAIN)) {
      throw new InvalidInputException(
          "'main' is the table itself. It cannot be created or dropped as a branch.");
    }
    // Its files would lie among those of the branch named by the parts before.
    if (parts.stream().skip(1).anyMatch(TableLayout.BRANCH_FOLDERS::contains)) {
      throw new InvalidInputException(
          "'%s' cannot name a branch: no part after a '/' may be one of %s."
              .formatted(name, TableLayout.BRANCH_FOLDERS));
    }
    return name;
  }

  private static boolean isWord(String text) {
    return WORD.matcher(text).matches() && !text.contains("..") && !text.equals(".");
  }

  static String path(String folder, String name) {
    return folder + "/" + URLEncoder.encode(name, StandardCharsets.UTF_8) + SUFFIX;
  }

  /** The names of the refs in a folder, sorted. */
  static List<String> list(ObjectStore store, String folder) {
    try {
      return store.children(folder).stream()
          .filter(file -> file.endsWith(SUFFIX))
          .map(file -> file.substring(0, file.length() - SUFFIX.length()))
          .map(name -> URLDecoder.decode(name, StandardCharsets.UTF_8))
          .sorted()
          .toList();
    } catch (IllegalArgumentException e) {
      throw new CorruptDataException(
          "A file in " + store.location() + "/" + folder + " has a damaged name.", e);
    }
  }
}
