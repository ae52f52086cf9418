package dev.javelin.format.internal.text;

/** The German stemmer of Snowball 3.1. A u or y between vowels is a capital while it works. */
final class German {
  private static final String BEFORE_ST = "bdfghklmnt";
  private static final Endings INFLECTIONS = new Endings("em ern er erin erinnen e en es s ln lns");
  private static final Endings INNER_INFLECTIONS = new Endings("en er est st et");
  private static final Endings KEEP_ET = new Endings("geordn intern plan tick tr");
  private static final Endings DERIVATIONS = new Endings("end ung ig ik isch lich heit keit");
  private static final Endings BEFORE_HEIT = new Endings("er en");
  private static final Endings BEFORE_KEIT = new Endings("lich ig");
  private static final Endings POSSESSIVES = new Endings("' 's 'sch");

  private German() {}

  static String stem(String text) {
    Word word = new Word(text, "aeiouyäöü");
    for (int i = 1; i < word.length(); i++) {
      if (word.isOneOf(i, "uy") && word.isVowel(i - 1) && word.isVowel(i + 1)) {
        word.replace(i, i + 1, word.at(i) == 'u' ? "U" : "Y");
      }
    }
    for (int i = 0; i < word.length(); i++) {
      int plain = "aou".indexOf(word.at(i));
      if (word.at(i) == 'ß') {
        word.replace(i, i + 1, "ss");
      } else if (plain >= 0 && word.at(i + 1) == 'e' && !word.hasBefore(i + 1, "qu")) {
        word.replace(i, i + 2, "äöü".substring(plain, plain + 1));
      }
    }
    int r1 = word.afterSyllable(0);
    word.setRegions(Math.max(3, r1), word.afterSyllable(r1));
    inflection(word);
    innerInflection(word);
    derivation(word);
    String possessive = word.longest(POSSESSIVES);
    word.drop(word.start(possessive) > 1 ? possessive : "");
    return word.toString()
        .replace('U', 'u')
        .replace('Y', 'y')
        .replace('ä', 'a')
        .replace('ö', 'o')
        .replace('ü', 'u');
  }

  private static void inflection(Word word) {
    String ending = word.longest(INFLECTIONS);
    if (!word.inR1(ending) || word.endsWith("system")) {
      return;
    }
    switch (ending) {
      case "e", "en", "es" -> {
        word.drop(ending);
        word.drop(word.endsWith("niss") ? "s" : "");
      }
      case "s" -> word.drop(word.isOneOf(word.length() - 2, BEFORE_ST + "r") ? ending : "");
      case "ln", "lns" -> word.replace(ending, "l");
      default -> word.drop(ending);
    }
  }

  private static void innerInflection(Word word) {
    String ending = word.longest(INNER_INFLECTIONS);
    int start = word.start(ending);
    boolean allowed =
        switch (ending) {
          case "st" -> start > 3 && word.isOneOf(start - 1, BEFORE_ST);
          case "et" ->
              word.isOneOf(start - 1, "dfgklmnrstUzä") && word.longest(KEEP_ET, 0, start).isEmpty();
          default -> true;
        };
    if (allowed && word.inR1(ending)) {
      word.drop(ending);
    }
  }

  private static void derivation(Word word) {
    String ending = word.longest(DERIVATIONS);
    if (!word.inR2(ending) || (ending.startsWith("i") && word.endsWith("e" + ending))) {
      return;
    }
    word.drop(ending);
    switch (ending) {
      case "end", "ung" ->
          word.drop(word.endsWith("ig") && !word.endsWith("eig") && word.inR2("ig") ? "ig" : "");
      case "lich", "heit" -> word.drop(word.longestInR1(BEFORE_HEIT));
      case "keit" -> {
        String inner = word.longest(BEFORE_KEIT);
        word.drop(word.inR2(inner) ? inner : "");
      }
      default -> {}
    }
  }
}
