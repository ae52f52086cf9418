package dev.javelin.format.internal.text;

import java.util.List;

/** The Dutch stemmer of Snowball 3.1, which is Kraaij and Pohlmann's with accented vowels. */
final class Dutch {
  private static final String E = "eëéèê";
  private static final String AOU = "aäáàâoöóòôuüúùû";
  private static final String AIOU = AOU + "iïíìî";
  private static final String AEIOU = AIOU + E;
  private static final Endings PLURALS = new Endings("'s s ies es és aus en nde");
  private static final Endings INFLECTIONS =
      new Endings("je ge lijke ische de te se re le ene ieve");
  private static final Endings NOUNS =
      new Endings("atie iteit heid sel ster rder ing isme erij arij fie gie tst dst");
  private static final Endings ADJECTIVES =
      new Endings(
          "ioneel atief baar naar laar raar tant lijker lijkst achtig achtiger achtigst eriger erigst erig end");
  private static final Endings IG = new Endings("ig iger igst");
  private static final List<String> NO_PARTICIPLES = List.of("geeft", "geval", "gevaa", "gevare");

  private final Word word;
  private boolean changed;

  private Dutch(String text) {
    word = new Word(text, AEIOU + "y");
  }

  static String stem(String text) {
    Dutch dutch = new Dutch(text);
    dutch.measure();
    dutch.plural();
    dutch.inflection();
    dutch.noun();
    dutch.adjective();
    if (text.startsWith("gevali")
        || NO_PARTICIPLES.stream().noneMatch(dutch.word.toString()::startsWith)) {
      dutch.participle(dutch.word.hasBefore(2, "ge") ? 0 : -1);
    }
    dutch.participle(dutch.word.toString().indexOf("ge", 1));
    dutch.lastConsonants();
    return dutch.word.toString();
  }

  private void plural() {
    String ending = word.longest(PLURALS);
    switch (ending) {
      case "'s" -> set(ending, "");
      case "s" ->
          setIf(afterConsonant(ending) && !(word.endsWith("ts") && word.inR1("ts")), ending, "");
      case "ies" -> setIf(word.inR1(ending), ending, "ie");
      case "és" -> setIf(word.inR1(ending), ending, "é");
      case "aus" -> setIf(afterVowel(ending), ending, "au");
      case "nde" -> set(ending, "nd");
      case "es" -> {
        if (word.endsWith("ares") && afterConsonant("ares")) {
          lengthenIf(true, ending, "");
        } else if (word.endsWith("eres") && afterConsonant("eres")) {
          set(ending, "");
        } else {
          setIf(afterConsonant(ending), ending, "e");
        }
      }
      case "en" -> {
        if (word.endsWith("heden") && word.inR1("heden")) {
          set("heden", "heid");
        } else if (word.endsWith("nden")) {
          set(ending, "");
        } else if (word.endsWith("den") && afterConsonant("den")) {
          set("den", "");
        } else if (word.isOneOf(word.length() - 3, "ij") && vowelBefore(word.length() - 3)) {
          set(ending, "");
        } else {
          lengthenIf(afterConsonant(ending), ending, "");
        }
      }
      default -> {}
    }
  }

  private void inflection() {
    String ending = word.longest(INFLECTIONS);
    switch (ending) {
      case "je" -> diminutive();
      case "ge", "lijke", "ische", "te", "se", "re" -> setIf(word.inR1(ending), "e", "");
      case "de" -> setIf(afterConsonant(ending), ending, "");
      case "le" -> lengthenIf(word.inR1(ending), ending, "l");
      case "ene" -> lengthenIf(afterConsonant(ending), ending, "en");
      case "ieve" -> setIf(afterConsonant(ending), ending, "ief");
      default -> {}
    }
  }

  private void diminutive() {
    if (word.endsWith("'tje")) {
      set("'tje", "");
    } else if (word.endsWith("etje") && afterConsonant("etje")) {
      set("etje", "");
    } else if (word.endsWith("rntje")
        || (word.endsWith("tje") && word.inR1("tje") && vowelBefore(word.start("tje") - 1))) {
      set("tje", "");
    } else if (word.endsWith("inkje")) {
      set("kje", "g");
    } else if (word.endsWith("mpje")) {
      set("pje", "");
    } else if (word.endsWith("'je") && word.inR1("'je")) {
      set("'je", "");
    } else {
      setIf(afterConsonant("je"), "je", "");
    }
  }

  private void noun() {
    String ending = word.longest(NOUNS);
    switch (ending) {
      case "atie" -> setIf(word.inR1(ending), ending, "eer");
      case "iteit" -> lengthenIf(word.inR1(ending), ending, "");
      case "heid", "sel", "ster" -> setIf(word.inR1(ending), ending, "");
      case "rder" -> set(ending, "r");
      case "ing", "isme", "erij" -> {
        if (word.endsWith("ild" + ending)) {
          set(ending, "er");
        } else {
          lengthenIf(word.inR1(ending), ending, "");
        }
      }
      case "arij" -> setIf(afterConsonant(ending), ending, "aar");
      case "fie", "gie" -> lengthenIf(word.inR2(ending), "ie", "");
      case "tst", "dst" -> setIf(afterConsonant(ending), "st", "");
      default -> {}
    }
  }

  private void adjective() {
    String ending = word.longest(ADJECTIVES);
    boolean applies =
        switch (ending) {
          case "" -> false;
          case "naar", "laar", "raar" -> afterVowel(ending);
          case "eriger", "erigst", "erig", "end" -> afterConsonant(ending);
          default -> word.inR1(ending);
        };
    switch (applies ? ending : "") {
      case "" -> {
        String ig = word.longest(IG);
        lengthenIf(!ig.isEmpty() && afterConsonant(ig) && !word.before(ig).equals("inn"), ig, "");
      }
      case "ioneel" -> set(ending, "ie");
      case "atief" -> set(ending, "eer");
      case "naar", "laar", "raar" -> set("aar", "");
      case "tant" -> set(ending, "teer");
      case "lijker", "lijkst" -> set(ending, "lijk");
      case "eriger", "erigst", "erig", "end" -> lengthenIf(true, ending, "");
      default -> set(ending, "");
    }
  }

  /** Removes the "ge" at an index if a whole syllable follows, and then a last d or t. */
  private void participle(int at) {
    if (at < 0 || word.length() < at + 5 || afterVowels(at + 2) == word.length()) {
      return;
    }
    word.replace(at, at + 2, "");
    if (word.isOneOf(at, "ëï")) {
      word.replace(at, at + 1, word.at(at) == 'ë' ? "e" : "i");
    }
    changed = true;
    measure();
    String left = word.toString();
    if (word.endsWith("d") && afterConsonant("d") && !(word.endsWith("nd") && word.inR1("nd"))) {
      set("d", left.equals("ind") ? "n" : "");
    } else if (word.endsWith("t") && afterConsonant("t")) {
      setIf(!(word.endsWith("ht") && word.inR1("ht")) && !left.equals("ent"), "t", "");
    }
  }

  private void lastConsonants() {
    setIf(word.endsWith("t") && word.isOneOf(word.length() - 2, "kfp"), "t", "");
    int last = word.length() - 1;
    if (!changed) {
      return;
    }
    if (word.at(last) == word.at(last - 1) && word.isOneOf(last, "bcdfghjklmnpqrstvwxz")) {
      word.drop(word.toString().equals("inn") ? "" : "n");
    } else if (word.isOneOf(last, "vz")) {
      word.replace(last, last + 1, word.at(last) == 'v' ? "f" : "s");
    }
  }

  private void set(String ending, String with) {
    word.replace(ending, with);
    changed = true;
  }

  private void setIf(boolean applies, String ending, String with) {
    if (applies) {
      set(ending, with);
    }
  }

  /** Also doubles the vowel of a syllable that the change closes. */
  private void lengthenIf(boolean applies, String ending, String with) {
    setIf(applies, ending, with);
    int at = word.length() - 2;
    if (!applies || !word.isConsonant(at + 1) || word.isOneOf(at + 1, "wx")) {
      return;
    }
    if (word.at(at) == 'ë') {
      if (word.isOneOf(at - 1, "ei")) {
        word.replace(at, at + 1, word.at(at - 1) == 'e' ? "ëe" : "ee");
      }
    } else if (!word.isOneOf(at - 1, AEIOU)
        && (word.isOneOf(at, AOU) || (word.isOneOf(at, E) && isStressed(at)))) {
      word.replace(at, at, String.valueOf(word.at(at)));
    }
  }

  /** An e after a syllable that draws the stress is mute. */
  private boolean isStressed(int e) {
    return !word.isOneOf(e - 2, AIOU)
        && !(e == 2 && word.isOneOf(0, E))
        && !(e > 3 && word.isOneOf(e - 3, AIOU) && !word.isOneOf(e - 4, AEIOU));
  }

  private boolean afterConsonant(String ending) {
    return word.inR1(ending) && word.start(ending) > 0 && !vowelBefore(word.start(ending));
  }

  private boolean afterVowel(String ending) {
    return word.inR1(ending) && vowelBefore(word.start(ending));
  }

  private boolean vowelBefore(int end) {
    return word.isVowel(end - 1) || word.hasBefore(end, "ij");
  }

  private void measure() {
    int r1 = Math.min(word.length(), afterVowels(0) + 1);
    word.setRegions(r1, Math.min(word.length(), afterVowels(r1) + 1));
  }

  /** The index after the next run of vowels, in which ij counts as one. */
  private int afterVowels(int from) {
    int at = from;
    while (word.isConsonant(at)) {
      at++;
    }
    while (word.isVowel(at)) {
      at += word.hasBefore(at + 2, "ij") ? 2 : 1;
    }
    return at;
  }
}
