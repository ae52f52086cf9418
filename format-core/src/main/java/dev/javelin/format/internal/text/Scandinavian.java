package dev.javelin.format.internal.text;

import java.util.List;

/** The Danish, Norwegian and Swedish stemmers of Snowball 3.1, which share their steps. */
final class Scandinavian {
  private static final Endings DANISH =
      new Endings(
          "e en ene enes ens er ere ered erede eren erende erendes erens erer eres eret erets erne ernes ers es et ets ende endes hed heden hedens heder heds ethed s");
  private static final Endings DANISH_PAIRS = new Endings("gd dt gt kt");
  private static final Endings DANISH_DERIVED = new Endings("ig lig elig els løst");

  private static final Endings NORWEGIAN =
      new Endings(
          "a ande ane ar as ast e ede edes en ende endes ene enes ens er ers ert erte es et ets het heten hetene hetenes hetens heter s");
  private static final Endings BEFORE_ERS =
      new Endings("amm ast ind kap kk lt nk omm pp v øst giv hav skap");
  private static final List<String> DROP_ERS = List.of("", "giv", "hav", "skap");
  private static final Endings NORWEGIAN_PAIRS = new Endings("dt vt");
  private static final Endings NORWEGIAN_DERIVED =
      new Endings("leg eleg ig eig lig elig els lov elov slov hetslov");

  private static final Endings SWEDISH =
      new Endings(
          "a ad ade ades ande anden andes andet ar are aren arens arna arnas arne as ast aste at e en ens er ern erna ernas erns es et het heten hetens heter heterna or orna ornas s");
  private static final Endings KEEP_ET =
      new Endings(
          "h iet uit fab cit dit alit ilit mit nit pit rit sit tit ivit kvit xit kom rak pak stak");
  private static final Endings SWEDISH_PAIRS = new Endings("dd gd nn dt gt kt tt");
  private static final Endings SWEDISH_DERIVED = new Endings("lig ig els öst fullt");

  private Scandinavian() {}

  static String danish(String text) {
    Word word = withRegion(text, "aeiouyæåø", text.indexOf('\''));
    String ending = word.longestInR1(DANISH);
    if (!ending.equals("s") || word.isOneOf(word.length() - 2, "abcdfghjklmnoprtvyzå'")) {
      word.drop(ending);
    }
    shortenPair(word, DANISH_PAIRS);
    word.drop(word.endsWith("igst") ? "st" : "");
    ending = word.longestInR1(DANISH_DERIVED);
    if (ending.equals("løst")) {
      word.dropLast();
    } else if (!ending.isEmpty()) {
      word.drop(ending);
      shortenPair(word, DANISH_PAIRS);
    }
    int last = word.length() - 1;
    if (last >= word.r1()
        && word.isOneOf(last, "bdfgklmnprst")
        && word.at(last) == word.at(last - 1)) {
      word.dropLast();
    }
    word.drop(word.endsWith("'") && text.length() > 2 ? "'" : "");
    return word.toString();
  }

  static String norwegian(String text) {
    Word word = withRegion(text, "aeêioòóôuyæåø", text.indexOf('\''));
    String ending = word.longestInR1(NORWEGIAN);
    int start = word.start(ending);
    boolean allowed =
        switch (ending) {
          case "ers" -> DROP_ERS.contains(word.longest(BEFORE_ERS, 0, start));
          case "s" ->
              word.isOneOf(start - 1, "bcdfghjlmnoptvyz")
                  || (word.endsWith("rs") && !word.endsWith("ers"))
                  || (word.endsWith("ks") && word.isConsonant(start - 2));
          default -> true;
        };
    if (allowed) {
      word.replace(ending, ending.startsWith("ert") ? "er" : "");
    }
    shortenPair(word, NORWEGIAN_PAIRS);
    word.drop(word.longestInR1(NORWEGIAN_DERIVED));
    word.drop(word.endsWith("'") && text.length() > 2 ? "'" : "");
    return word.toString();
  }

  static String swedish(String text) {
    Word word = withRegion(text, "aeiouyäåö", -1);
    String ending = word.longestInR1(SWEDISH);
    if (ending.equals("s") && word.endsWith("ets") && isArticle(word, word.start("ets"))) {
      word.drop("ets");
    } else if (ending.equals("s")
        ? word.isOneOf(word.length() - 2, "bcdfghjklmnoprtvy")
        : !ending.equals("et") || isArticle(word, word.start(ending))) {
      word.drop(ending);
    }
    shortenPair(word, SWEDISH_PAIRS);
    ending = word.longestInR1(SWEDISH_DERIVED);
    switch (ending) {
      case "öst" -> word.drop(word.isOneOf(word.start(ending) - 1, "iklnprtuv") ? "t" : "");
      case "fullt" -> word.dropLast();
      default -> word.drop(ending);
    }
    return word.toString();
  }

  /** Whether the Swedish "et" at an index is the article, and no part of the noun. */
  private static boolean isArticle(Word word, int at) {
    return at > 2
        && word.isConsonant(at - 1)
        && word.isVowel(at - 2)
        && word.longest(KEEP_ET, 0, at).isEmpty();
  }

  /** R1 starts after the apostrophe, if there is one, and leaves at least three letters. */
  private static Word withRegion(String text, String vowels, int apostrophe) {
    Word word = new Word(text, vowels);
    int r1 = Math.max(3, apostrophe >= 0 ? apostrophe + 1 : word.afterSyllable(0));
    word.setRegions(r1, r1);
    return word;
  }

  private static void shortenPair(Word word, Endings pairs) {
    if (!word.longestInR1(pairs).isEmpty()) {
      word.dropLast();
    }
  }
}
