package dev.javelin.format.internal.maintenance.indexing;

import static dev.javelin.format.testing.Rows.row;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.javelin.format.internal.index.KeptRows;
import dev.javelin.format.internal.index.Segment;
import dev.javelin.format.internal.index.text.TextIndex;
import dev.javelin.format.internal.index.text.TextPartition;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.manifest.FragmentReuse;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.text.Analyzer;
import dev.javelin.format.internal.text.Bm25;
import dev.javelin.format.internal.text.Fuzzy;
import dev.javelin.format.internal.text.Phrases;
import dev.javelin.format.internal.text.TermQuery;
import dev.javelin.format.internal.text.TermWeights;
import dev.javelin.format.internal.text.TextMatch;
import dev.javelin.format.internal.text.Token;
import dev.javelin.format.testing.Lance12;
import dev.javelin.format.testing.RepeatingRunner;
import dev.javelin.format.testing.Rows;
import dev.javelin.format.testing.TableFixture;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.function.LongUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.lance.ipc.FullTextQuery;

/** A table of {@code id} and {@code text}, with searches through its index and through a model. */
final class TextTable extends TableFixture {
  static final String SCHEMA = "id int32, text string";
  static final TextMatch ALL = new TextMatch(true, false, 0, 0);
  static final TextMatch PHRASE = new TextMatch(false, true, 0, 0);

  record Hit(int id, float score) {}

  private record Weights(long documents, float averageLength, Map<String, Long> counts)
      implements TermWeights {
    @Override
    public float idf(String term) {
      return Bm25.idf(documents, counts.getOrDefault(term, 0L));
    }
  }

  final Random random = new Random(1);
  private final Map<Long, Map<Long, Integer>> idsByVersion = new HashMap<>();
  private int nextId;

  TextTable(Path folder) {
    super(folder);
  }

  /** A few words are in most rows, and most are in few. */
  String word() {
    return "w" + (int) Math.pow(400, random.nextDouble());
  }

  String words(int count) {
    return Stream.generate(this::word).limit(count).collect(joining(" "));
  }

  /** Some rows are null, some have no token, and a few repeat one for more than a group. */
  Rows newRows(int count) {
    return Rows.generate(
        SCHEMA,
        count,
        i -> {
          int id = nextId++;
          String text =
              switch (id % 97) {
                case 5 -> null;
                case 6 -> "the";
                case 7 -> "w2 the ".repeat(128 + id % 3 * 64) + "only" + id;
                default -> words(1 + random.nextInt(12)) + " only" + id;
              };
          return row(id, text);
        });
  }

  TextTable create(int rows, String format, boolean stableRowIds) {
    newRows(rows)
        .withArrow(
            table
                    .create()
                    .option("file_format_version", format)
                    .option("enable_stable_row_ids", "" + stableRowIds)
                    .option("max_rows_per_file", "" + (rows / 3 + 1))
                ::from);
    return this;
  }

  /** Every task runs twice. */
  IndexJobs jobs(long memoryBytes) {
    return new IndexJobs(log, new RepeatingRunner(folder), new IndexLimits(memoryBytes, 1 << 28));
  }

  TextIndex index() {
    return TextIndex.on(field("text"), log, manifest(), log.io());
  }

  /** The best rows that the index has of those with an allowed id, best first. */
  List<Hit> search(String text, TextMatch match, int k, IntPredicate allowed) {
    TextIndex index = index();
    Manifest manifest = manifest();
    FragmentReuse reuse = FragmentReuse.read(log, manifest);
    Map<Long, Integer> ids = idsByVersion.computeIfAbsent(manifest.version(), version -> readIds());
    TermQuery query = TermQuery.of(text, match, new Analyzer(index.analysis()));
    Weights weights =
        new Weights(
            index.documents(),
            (float) index.tokens() / index.documents(),
            index.count(List.of(query), log.io()).get(0));
    List<Hit> hits = new ArrayList<>();
    PriorityQueue<Float> scores = new PriorityQueue<>();
    TextPartition.Hits best =
        new TextPartition.Hits() {
          @Override
          public void accept(long id, float score) {
            hits.add(new Hit((int) id, score));
            scores.add(score);
            if (scores.size() > k) {
              scores.remove();
            }
          }

          @Override
          public float threshold() {
            return scores.size() < Math.max(1, k) ? 0 : scores.element();
          }
        };
    for (TextIndex.Part part : index.parts()) {
      List<Fragment> covered = Segment.covered(part.segment().metadata(), manifest, reuse);
      LongUnaryOperator live =
          KeptRows.of(part.segment(), covered, manifest, reuse).newIds(log.io());
      LongUnaryOperator idOf =
          stored -> {
            Integer id = ids.get(live.applyAsLong(stored));
            return id != null && allowed.test(id) ? id : -1;
          };
      try (TextPartition partition = part.open(log.io())) {
        if (k % 2 == 0) {
          partition.prepare(List.of(query));
        }
        partition.search(query, weights, idOf, best);
      }
    }
    return ranked(hits, k);
  }

  private Map<Long, Integer> readIds() {
    Map<Long, Integer> ids = new HashMap<>();
    Rows.read(table.latest().scan().columns("_rowid", "id")::toArrow)
        .values()
        .forEach(r -> ids.put(((Number) r.get(0)).longValue(), ((Number) r.get(1)).intValue()));
    return ids;
  }

  private static List<Hit> ranked(List<Hit> hits, int k) {
    return hits.stream()
        .sorted(Comparator.comparing(Hit::score).reversed().thenComparing(Hit::id))
        .limit(k)
        .toList();
  }

  /** Random queries of every kind give exactly the rows and scores of BM25 over the live rows. */
  void assertSearchesAreExact(int queries) {
    Analyzer analyzer = new Analyzer(index().analysis());
    Map<Integer, List<Token>> documents = new HashMap<>();
    rows()
        .filter(r -> r.get(1) != null)
        .values()
        .forEach(
            r -> documents.put(((Number) r.get(0)).intValue(), analyzer.tokens("" + r.get(1))));
    documents.values().removeIf(List::isEmpty);
    List<TextMatch> matches =
        List.of(
            TextMatch.ANY,
            PHRASE,
            ALL,
            new TextMatch(false, true, 2, 0),
            new TextMatch(false, false, 0, 1),
            new TextMatch(true, false, 0, 1));
    Weights weights =
        new Weights(
            documents.size(),
            (float) documents.values().stream().mapToLong(List::size).sum() / documents.size(),
            documents.values().stream()
                .flatMap(tokens -> tokens.stream().map(Token::term).distinct())
                .collect(Collectors.groupingBy(term -> term, Collectors.counting())));
    for (int i = 0; i < queries; i++) {
      TextMatch match = matches.get(i % matches.size());
      String text = i == 1 ? "w2 the w2" : words(match.needsEveryToken() ? 2 : 1 + i % 5);
      int k = List.of(10, 100_000, 1, 3, 20).get(i % 5);
      IntPredicate allowed = i % 7 == 6 ? id -> id % 9 == 0 : id -> true;
      TermQuery query = TermQuery.of(text, match, analyzer);
      List<Hit> expected = new ArrayList<>();
      Map<String, Set<String>> terms = new HashMap<>();
      for (Token token : query.tokens()) {
        Fuzzy near = new Fuzzy(token.term(), match.fuzziness());
        terms.put(
            token.term(),
            weights.counts().keySet().stream()
                .filter(term -> near.matches(term.getBytes(UTF_8), 0, term.length()))
                .collect(Collectors.toSet()));
      }
      Set<String> any = terms.values().stream().flatMap(Set::stream).collect(Collectors.toSet());
      documents.forEach(
          (id, tokens) -> {
            if (tokens.stream().anyMatch(token -> any.contains(token.term()))) {
              expected.add(new Hit(id, score(query, terms, tokens, weights)));
            }
          });
      expected.removeIf(hit -> hit.score() == 0 || !allowed.test(hit.id()));
      assertThat(search(text, match, k, allowed))
          .as("%s of '%s'", match, text)
          .isEqualTo(ranked(expected, k));
    }
  }

  private static float score(
      TermQuery query, Map<String, Set<String>> terms, List<Token> document, Weights weights) {
    double score = 0;
    List<int[]> positions = new ArrayList<>();
    for (Token token : query.tokens()) {
      Set<String> near = terms.get(token.term());
      Map<String, List<Token>> found =
          document.stream()
              .filter(each -> near.contains(each.term()))
              .collect(Collectors.groupingBy(Token::term));
      if (found.isEmpty() && query.match().needsEveryToken()) {
        return 0;
      }
      for (var term : found.entrySet()) {
        score +=
            weights.idf(term.getKey())
                * Bm25.weight(term.getValue().size(), document.size(), weights.averageLength());
        positions.add(term.getValue().stream().mapToInt(Token::position).toArray());
      }
    }
    int[] counts = positions.stream().mapToInt(each -> each.length).toArray();
    boolean matches =
        !query.match().phrase() || Phrases.occurs(positions.toArray(int[][]::new), counts, query);
    return matches ? (float) score : 0;
  }

  void assertLance7Agrees() {
    for (int i = 0; i < 4; i++) {
      String text = i == 0 ? "w1 w2" : i == 1 ? "w2 w1" : words(2);
      boolean phrase = i % 2 == 1;
      FullTextQuery query =
          phrase ? FullTextQuery.phrase(text, "text") : FullTextQuery.match(text, "text");
      Rows found = reference.scan(scan -> scan.fullTextQuery(query)).select("id", "_score");
      Map<Integer, Float> theirs = new HashMap<>();
      found
          .values()
          .forEach(
              r -> theirs.put(((Number) r.get(0)).intValue(), ((Number) r.get(1)).floatValue()));
      List<Hit> ours = search(text, phrase ? PHRASE : TextMatch.ANY, 100_000, id -> true);
      assertThat(theirs).as(text).hasSameSizeAs(ours);
      boolean repeats = Stream.of(text.split(" ")).distinct().count() == 1;
      assertThat(ours)
          .as(text)
          .allMatch(hit -> repeats || Math.abs(theirs.get(hit.id()) / hit.score() - 1) < 1e-4);
    }
  }

  /** The best scores, which Lance 12 finds by the bounds that are stored. */
  void assertLance12Agrees() throws IOException {
    for (int i = 0; i < 6 && Lance12.isPresent(); i++) {
      String text = i == 0 ? "w2" : i == 1 ? "w2 w1" : words(i % 2 == 1 ? 2 : 3);
      List<String> arguments = new ArrayList<>(List.of("--columns", "text", "--queries"));
      Path queries = folder.resolveSibling("queries.jsonl");
      Files.writeString(queries, "{\"text\":\"%s\",\"phrase\":%s}".formatted(text, i % 2 == 1));
      arguments.addAll(List.of("" + queries, "--indexed-only"));
      String answer = Lance12.run("match", folder, arguments.toArray(String[]::new));
      JsonNode scores = new ObjectMapper().readTree(answer).path("scores");
      List<Hit> ours = search(text, i % 2 == 1 ? PHRASE : TextMatch.ANY, 10, id -> true);
      assertThat(scores).as(answer).hasSameSizeAs(ours);
      for (int rank = 0; rank < ours.size(); rank++) {
        assertThat(scores.get(rank).floatValue())
            .as(text)
            .isCloseTo(ours.get(rank).score(), within(1e-3f));
      }
    }
  }
}
