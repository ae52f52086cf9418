package dev.javelin.format.internal.text;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** The English stemmer of Snowball 3.1. A y that acts as a consonant is Y while it works. */
final class English {
  private static final Map<String, String> EXCEPTIONS =
      pairs(
          "skis>ski skies>sky idly>idl gently>gentl ugly>ugli early>earli only>onli singly>singl sky>sky news>news howe>howe atlas>atlas cosmos>cosmos bias>bias andes>andes");

  /** R1 starts after these, to keep apart such words as organ and organize. */
  private static final List<String> PREFIXES =
      List.of("arsen", "commun", "emerg", "gener", "inter", "later", "organ", "past", "univers");

  private static final Endings POSSESSIVES = new Endings("' 's 's'");
  private static final Endings PLURALS = new Endings("sses ied ies s us ss");
  private static final Endings PARTICIPLES = new Endings("eed eedly ed edly ing ingly");
  private static final Set<String> KEEP_EED = Set.of("proc", "exc", "succ");
  private static final Set<String> KEEP_ING = Set.of("inn", "out", "cann", "herr", "earr", "even");
  private static final Map<String, String> STEP_2 =
      pairs(
          "tional>tion enci>ence anci>ance abli>able entli>ent izer>ize ization>ize ational>ate ation>ate ator>ate alism>al aliti>al alli>al fulness>ful ousli>ous ousness>ous iveness>ive iviti>ive biliti>ble bli>ble ogist>og ogi>og fulli>ful lessli>less li>");
  private static final Map<String, String> STEP_3 =
      pairs("tional>tion ational>ate alize>al icate>ic iciti>ic ical>ic ful> ness> ative>");
  private static final Endings STEP_2_ENDINGS = new Endings(String.join(" ", STEP_2.keySet()));
  private static final Endings STEP_3_ENDINGS = new Endings(String.join(" ", STEP_3.keySet()));
  private static final Endings STEP_4 =
      new Endings("al ance ence er ic able ible ant ement ment ent ism ate iti ous ive ize ion");

  private English() {}

  static String stem(String text) {
    if (text.length() < 3 || EXCEPTIONS.containsKey(text)) {
      return EXCEPTIONS.getOrDefault(text, text);
    }
    Word word = new Word(text.startsWith("'") ? text.substring(1) : text, "aeiouy");
    boolean marked = false;
    for (int i = 0; i < word.length(); i++) {
      if (word.at(i) == 'y' && (i == 0 || word.isVowel(i - 1))) {
        word.replace(i, i + 1, "Y");
        marked = true;
      }
    }
    int r1 = word.afterSyllable(0);
    for (String prefix : PREFIXES) {
      r1 =
          word.at(0) == prefix.charAt(0) && word.hasBefore(prefix.length(), prefix)
              ? prefix.length()
              : r1;
    }
    word.setRegions(r1, word.afterSyllable(r1));
    word.drop(word.longest(POSSESSIVES));
    plural(word);
    participle(word);
    int last = word.length() - 1;
    if (word.isOneOf(last, "yY") && last > 1 && word.isConsonant(last - 1)) {
      word.replace("y", "i");
    }
    derivations(word);
    lastLetter(word);
    return marked ? word.toString().replace('Y', 'y') : word.toString();
  }

  private static void plural(Word word) {
    String ending = word.longest(PLURALS);
    switch (ending) {
      case "sses" -> word.replace(ending, "ss");
      case "ied", "ies" -> word.replace(ending, word.start(ending) > 1 ? "i" : "ie");
      case "s" -> word.drop(word.hasVowelBefore(word.length() - 2) ? ending : "");
      default -> {}
    }
  }

  private static void participle(Word word) {
    String ending = word.longest(PARTICIPLES);
    if (ending.isEmpty() || (ending.equals("ing") && KEEP_ING.contains(word.before(ending)))) {
      return;
    }
    if (ending.startsWith("eed")) {
      if (word.inR1(ending) && !KEEP_EED.contains(word.before(ending))) {
        word.replace(ending, "ee");
      }
    } else if (word.length() == 5 && word.endsWith("ying") && word.isConsonant(0)) {
      word.replace("ying", "ie");
    } else if (word.hasVowelBefore(word.start(ending))) {
      word.drop(ending);
      int end = word.length();
      if (word.at(end - 1) == word.at(end - 2) && word.isOneOf(end - 1, "bdfgmnprt")) {
        if (end != 3 || !word.isOneOf(0, "aeo")) {
          word.dropLast();
        }
      } else if (word.endsWith("at")
          || word.endsWith("bl")
          || word.endsWith("iz")
          || (end == word.r1() && shortSyllableBefore(word, end))) {
        word.replace("", "e");
      }
    }
  }

  private static void derivations(Word word) {
    String ending = word.longest(STEP_2_ENDINGS);
    if (word.inR1(ending) && mayFollow(word, ending)) {
      word.replace(ending, STEP_2.getOrDefault(ending, ""));
    }
    ending = word.longest(STEP_3_ENDINGS);
    if (ending.equals("ative") ? word.inR2(ending) : word.inR1(ending)) {
      word.replace(ending, STEP_3.getOrDefault(ending, ""));
    }
    ending = word.longest(STEP_4);
    if (word.inR2(ending) && mayFollow(word, ending)) {
      word.drop(ending);
    }
  }

  /** Three endings count only after certain letters. */
  private static boolean mayFollow(Word word, String ending) {
    int previous = word.start(ending) - 1;
    return switch (ending) {
      case "ogi" -> word.at(previous) == 'l';
      case "li" -> word.isOneOf(previous, "cdeghkmnrt");
      case "ion" -> word.isOneOf(previous, "st");
      default -> true;
    };
  }

  private static void lastLetter(Word word) {
    boolean drop =
        word.endsWith("e")
            ? word.inR2("e") || (word.inR1("e") && !shortSyllableBefore(word, word.start("e")))
            : word.endsWith("ll") && word.inR2("l");
    if (drop) {
      word.dropLast();
    }
  }

  private static boolean shortSyllableBefore(Word word, int end) {
    if (word.isConsonant(end - 1) && word.isVowel(end - 2)) {
      return end == 2 || (word.isConsonant(end - 3) && !word.isOneOf(end - 1, "wxY"));
    }
    return word.hasBefore(end, "past");
  }

  private static Map<String, String> pairs(String rules) {
    Map<String, String> pairs = new HashMap<>();
    Stream.of(rules.split(" "))
        .map(rule -> rule.split(">", -1))
        .forEach(rule -> pairs.put(rule[0], rule[1]));
    return pairs;
  }
}
