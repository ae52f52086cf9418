package dev.javelin.spark.internal.procedure;

import dev.javelin.format.error.InvalidOptionException;
import dev.javelin.format.internal.option.Options;
import dev.javelin.format.internal.search.HybridQuery;
import dev.javelin.format.internal.search.TextQuery;
import dev.javelin.format.internal.text.TextMatch;
import dev.javelin.spark.internal.options.Dialect;
import dev.javelin.spark.internal.search.FusedSearch;
import dev.javelin.spark.internal.search.VectorSearch;
import dev.javelin.spark.internal.search.WordSearch;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedArgumentExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StringType;

/**
 * {@code search(table, query, k, ...)} and {@code hybrid_search(table, query_vector, query, k,
 * ...)}.
 */
public final class TextFunctions {
  private static final Parameter QUERY =
      Parameter.perRow("query", DataTypes.StringType, "The words");
  private static final Parameter COLUMNS =
      Parameter.optional(
          "search_columns",
          DataTypes.createArrayType(DataTypes.StringType),
          "By default those with a text index");
  private static final Parameter CANDIDATES =
      Parameter.optional("candidates", DataTypes.IntegerType, "How many rows each search finds");
  private static final Parameter NUM_CANDIDATES =
      Parameter.optional("num_candidates", DataTypes.IntegerType, "Another name for candidates");
  private static final Parameter RRF_K =
      Parameter.optional(
          "rrf_k", DataTypes.DoubleType, "What is added to each rank; 60 by default");

  /** Arguments may be positional, so a new one goes last. */
  private static final List<Parameter> OWN =
      List.of(
          QUERY,
          SearchArguments.K,
          COLUMNS,
          Parameter.optional("operator", DataTypes.StringType, "or (the default), or and"),
          Parameter.optional("phrase", DataTypes.BooleanType, "Whether the words come in order"),
          Parameter.optional("slop", DataTypes.IntegerType, "How many words may come between"),
          Parameter.optional("fuzziness", DataTypes.IntegerType, "How many characters may differ"));

  public static final List<Parameter> SEARCH_PARAMETERS = SearchArguments.parameters(OWN);
  public static final List<Parameter> HYBRID_PARAMETERS =
      SearchArguments.parameters(
          Stream.of(
                  List.of(SearchFunction.QUERY),
                  OWN,
                  SearchFunction.VECTOR_PARAMETERS,
                  List.of(CANDIDATES, RRF_K, NUM_CANDIDATES))
              .flatMap(List::stream)
              .toList());

  private static final Map<String, String> OTHER_NAMES =
      Map.of("search_query", QUERY.name(), "candidate_count", CANDIDATES.name());

  private TextFunctions() {}

  /** An argument under its parameter's name, if it has one that only the official connector has. */
  public static Expression renamed(Expression argument) {
    return argument instanceof NamedArgumentExpression pair
        ? new NamedArgumentExpression(
            OTHER_NAMES.getOrDefault(pair.key().toLowerCase(Locale.ROOT), pair.key()), pair.value())
        : argument;
  }

  public static LogicalPlan search(Arguments arguments) {
    SearchArguments common = new SearchArguments(arguments);
    return common.plan(
        new WordSearch(
            textQuery(arguments, common), common.k(), common.offset(), common.prefilter()),
        List.of(arguments.expression(QUERY.name())));
  }

  public static LogicalPlan hybrid(Arguments arguments) {
    SearchArguments common = new SearchArguments(arguments);
    Options options = arguments.options();
    VectorSearch vectors = SearchFunction.vectorSearch(arguments, common.schema(), common.k());
    long candidates =
        options.number(1, Integer.MAX_VALUE, CANDIDATES.name(), NUM_CANDIDATES.name()).orElse(0L);
    boolean raised =
        common.dialect() == Dialect.OFFICIAL && candidates < (long) common.k() + common.offset();
    HybridQuery query =
        new HybridQuery(
            vectors.query().withOffset(common.offset()).withPrefilter(common.prefilter()),
            textQuery(arguments, common),
            raised ? 0 : (int) candidates,
            SearchFunction.bound(options, RRF_K).orElse(HybridQuery.DEFAULT_RRF_K));
    return common.plan(
        new FusedSearch(vectors, query),
        List.of(
            arguments.expression(SearchFunction.QUERY.name()), arguments.expression(QUERY.name())));
  }

  private static TextQuery textQuery(Arguments arguments, SearchArguments common) {
    Expression words = arguments.expression(QUERY.name());
    if (!(words.dataType() instanceof StringType)) {
      throw new InvalidOptionException(
          QUERY.name(),
          "query must be a string, such as 'some words', and %s was given."
              .formatted(words.dataType().sql()));
    }
    return TextQuery.of(
        common.version(),
        common.names(COLUMNS).orElse(List.of()),
        TextMatch.of(arguments.options()),
        words instanceof Literal constant ? List.of(constant.value().toString()) : null);
  }
}
