package dev.javelin.format.internal.text;

import java.util.Arrays;

/** A word that a stemmer shortens, with Snowball's two regions, which run to its end. */
final class Word {
  private final String vowels;
  private char[] letters;
  private int length;
  private int r1;
  private int r2;

  Word(String word, String vowels) {
    this.letters = word.toCharArray();
    this.length = letters.length;
    this.vowels = vowels;
  }

  int length() {
    return length;
  }

  /** NUL outside the word. */
  char at(int index) {
    return index >= 0 && index < length() ? letters[index] : 0;
  }

  boolean isOneOf(int index, String group) {
    return group.indexOf(at(index)) >= 0;
  }

  boolean isVowel(int index) {
    return isOneOf(index, vowels);
  }

  boolean isConsonant(int index) {
    return index >= 0 && index < length() && !isVowel(index);
  }

  boolean hasVowelBefore(int end) {
    for (int i = 0; i < end; i++) {
      if (isVowel(i)) {
        return true;
      }
    }
    return false;
  }

  /** The index after the first consonant that follows a vowel, or the length. */
  int afterSyllable(int from) {
    for (int i = from + 1; i < length(); i++) {
      if (isVowel(i - 1) && !isVowel(i)) {
        return i + 1;
      }
    }
    return length();
  }

  void setRegions(int first, int second) {
    r1 = first;
    r2 = second;
  }

  int r1() {
    return r1;
  }

  boolean inR1(String ending) {
    return start(ending) >= r1;
  }

  boolean inR2(String ending) {
    return start(ending) >= r2;
  }

  int start(String ending) {
    return length() - ending.length();
  }

  boolean endsWith(String ending) {
    return hasBefore(length(), ending);
  }

  boolean hasBefore(int end, String part) {
    int start = end - part.length();
    for (int i = part.length() - 1; i >= 0; i--) {
      if (start < 0 || at(start + i) != part.charAt(i)) {
        return false;
      }
    }
    return true;
  }

  /** The longest of the endings that the word has, or "". */
  String longest(Endings endings) {
    return longest(endings, 0, length());
  }

  /** The longest of the endings that lie between two indexes and reach the second, or "". */
  String longest(Endings endings, int from, int end) {
    for (String ending : endings.endingIn(at(end - 1))) {
      if (end - ending.length() >= from && hasBefore(end, ending)) {
        return ending;
      }
    }
    return "";
  }

  String longestInR1(Endings endings) {
    return longest(endings, r1, length());
  }

  /** What stands before an ending. */
  String before(String ending) {
    return new String(letters, 0, start(ending));
  }

  void replace(String ending, String with) {
    replace(start(ending), length(), with);
  }

  void replace(int from, int to, String with) {
    int end = Math.min(to, length);
    int longer = with.length() - (end - from);
    if (length + longer > letters.length) {
      letters = Arrays.copyOf(letters, length + longer);
    }
    System.arraycopy(letters, end, letters, end + longer, length - end);
    with.getChars(0, with.length(), letters, from);
    length += longer;
  }

  void drop(String ending) {
    length -= ending.length();
  }

  void dropLast() {
    length--;
  }

  @Override
  public String toString() {
    return new String(letters, 0, length);
  }
}
