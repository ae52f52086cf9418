package dev.javelin.format.internal.text;

import com.google.common.base.CharMatcher;
import java.text.Normalizer;
import java.util.List;
import java.util.Locale;

/** Lance's lower-casing and ASCII folding, which both look at one character at a time. */
public final class Folding {
  /** Letters that Unicode does not decompose, in the order of their {@link #SPELLINGS}. */
  private static final String LETTERS = "ÆæÐðĐđĦħıĸŁłŊŋØøŒœßẞŦŧÞþ";

  private static final List<String> SPELLINGS =
      List.of("AE ae D d D d H h i k L l N n O o OE oe ss SS T t TH th".split(" "));

  private static final CharMatcher ASCII = CharMatcher.inRange((char) 0, (char) 0x7F);

  private Folding() {}

  /** Unlike {@link String#toLowerCase}, gives a sigma at a word's end no form of its own. */
  public static String lowerCase(String text) {
    if (isAscii(text)) {
      return text.toLowerCase(Locale.ROOT);
    }
    StringBuilder lower = new StringBuilder(text.length());
    int at = 0;
    while (at < text.length()) {
      int point = text.codePointAt(at);
      at += Character.charCount(point);
      lower.appendCodePoint(Character.toLowerCase(point));
      if (point == 'İ') {
        lower.append((char) 0x307);
      }
    }
    return lower.toString();
  }

  /** Replaces each character by the ASCII in its decomposition, if there is any. */
  public static String fold(String text) {
    if (isAscii(text)) {
      return text;
    }
    StringBuilder folded = new StringBuilder(text.length());
    text.codePoints().forEach(point -> fold(point, folded));
    return folded.toString();
  }

  private static boolean isAscii(String text) {
    return ASCII.matchesAllOf(text);
  }

  private static void fold(int point, StringBuilder out) {
    int before = out.length();
    if (point >= 0x80) {
      String parts = Normalizer.normalize(Character.toString(point), Normalizer.Form.NFKD);
      for (int i = 0; i < parts.length(); i++) {
        char part = parts.charAt(i);
        if (part < 0x80) {
          out.append(part);
        } else if (LETTERS.indexOf(part) >= 0) {
          out.append(SPELLINGS.get(LETTERS.indexOf(part)));
        }
      }
    }
    if (out.length() == before) {
      out.appendCodePoint(point);
    }
  }
}
