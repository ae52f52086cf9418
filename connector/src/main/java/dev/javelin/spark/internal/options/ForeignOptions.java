package dev.javelin.spark.internal.options;

import dev.javelin.format.error.InvalidOptionException;
import dev.javelin.format.internal.option.Options;
import dev.javelin.format.internal.option.RefusedKeys;
import dev.javelin.format.internal.util.Spelling;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;

/**
 * The options of Lance, Delta, Iceberg and Spark's file sources that would lose, repeat or misread
 * rows if they were ignored.
 */
public final class ForeignOptions {
  /** The official connector's. Under our names the save mode decides, and this must agree. */
  static final String WRITE_MODE = "write_mode";

  static final String A_RANGE =
      "For a range of versions, give startingVersion and endingVersion, or query lance_changes.";

  static final String SOME_ROWS =
      "To replace some rows, use writeTo(\"lance.`/path`\").overwrite(condition), or INSERT INTO"
          + " ... REPLACE WHERE.";

  private static final List<RefusedKeys> REFUSED =
      List.of(
          new RefusedKeys(
              "(scan)?(asof.*|snapshot(id)?|timestamp(millis)?|ref|revision|(tag|branch)name)"
                  + "|version(id|number)|(spark)?wap(id|branch)",
              "Give versionAsOf, timestampAsOf, tag or branch instead."),
          new RefusedKeys(
              "(start|starting|begin|from|since|end|ending|to|until)"
                  + "(snapshot(id)?|version|timestamp|time|offsets?)|incrementalbetween.*",
              A_RANGE),
          new RefusedKeys("modified(after|before)|maxfileage", A_RANGE),
          new RefusedKeys("readchange(data|log)", "Give readChangeFeed instead.").unless("false"),
          new RefusedKeys("includedeletedrows", A_RANGE).unless("false"),
          new RefusedKeys("includeexistingfiles", "Give startingVersion=latest.").unless("true"),
          new RefusedKeys("latestfirst", "A stream reads commits in order.").unless("false"),
          new RefusedKeys(
              "filters?|where|predicates?|query|columns|limit|offset|orderby|defaultscanoptions",
              "Use the DataFrame's where, select, orderBy, limit or offset."),
          new RefusedKeys(
              "fragments|fragmentids?|pathglobfilter|excluderegex|(file)?scantasksetid",
              "A read takes no list of files. Filter its rows, by _fragid if need be."),
          new RefusedKeys("withrow(id|address)", "Select _rowid or _rowaddr.").unless("false"),
          new RefusedKeys("nearest", "Query vector_search instead."),
          new RefusedKeys("fulltext(query|search)", "Query search, or filter by lance_match."),
          new RefusedKeys(
                  "(datetime|int96)rebasemode(in(read|write))?",
                  "Dates and times are always in the proleptic Gregorian calendar.")
              .unless("corrected|exception"),
          new RefusedKeys(
              "storageoptions.*|(storage)?(aws|azure|azurestorage)?endpoint(url)?",
              "Give each setting of a store to a read or write by its own name, or to a catalog."),
          new RefusedKeys("replace(on|using)", SOME_ROWS),
          new RefusedKeys("upsert(enabled)?", "Use MERGE.").unless("false"),
          new RefusedKeys(
              "hoodiedatasource.+", "Use MERGE to upsert, and lance_changes to read changes."),
          new RefusedKeys("datachange", "To rearrange rows, CALL optimize.").unless("true"),
          new RefusedKeys("rewrittenfilescantasksetid", "To rearrange rows, CALL optimize."),
          new RefusedKeys(
              "isolationlevel|validatefromsnapshotid",
              "A statement that reads its table is checked against the commits made since then."));

  private enum WriteMode {
    CREATE,
    APPEND,
    OVERWRITE
  }

  private ForeignOptions() {}

  /** Takes a key that is not one of ours, and tells what to do instead if it is refused. */
  static Optional<String> refusal(String key, String value) {
    return RefusedKeys.instead(REFUSED, key, value);
  }

  public static boolean asksToOverwrite(Options options) {
    return options.choice(WriteMode.class, WRITE_MODE).orElse(null) == WriteMode.OVERWRITE;
  }

  /** Refuses options that ask an append to overwrite, or an overwrite to keep some rows. */
  public static void checkMode(Options options, boolean overwrites) {
    if (asksToOverwrite(options) && !overwrites) {
      throw new InvalidOptionException(
          "write_mode",
          "write_mode is overwrite, but this write appends. Use mode(\"overwrite\"), or leave the option out.");
    }
    if (options.text(OptionKeys.TIMESTAMP_AS_OF).isPresent()) {
      throw new InvalidOptionException(
          "timestampAsOf",
          "A write cannot take timestampAsOf, because earlier versions are read-only. Write to a branch.");
    }
    options.asMap().forEach((key, value) -> checkMode(key, Objects.toString(value), overwrites));
  }

  private static void checkMode(String key, String given, boolean overwrites) {
    String name = Spelling.fold(key);
    String value = given.strip().toLowerCase(Locale.ROOT);
    // CSV and JSON have a read option of this name, with other values.
    if (name.matches("(save)?mode")
        && value.matches(
            (overwrites ? "append" : "overwrite") + "|create|ignore|error(ifexists)?|upsert")) {
      throw new InvalidOptionException(
          key,
          "The option %s is %s, but this write %s. Call mode(...), or leave the option out."
              .formatted(key, value, overwrites ? "overwrites" : "appends"));
    }
  }
}
