package dev.javelin.spark.internal.procedure;

import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.option.Options;
import dev.javelin.format.internal.scan.MetadataColumn;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.internal.search.SearchResults;
import dev.javelin.spark.internal.convert.SparkTypes;
import dev.javelin.spark.internal.options.Dialect;
import dev.javelin.spark.internal.options.ReadOptions;
import dev.javelin.spark.internal.read.ScanColumns;
import dev.javelin.spark.internal.read.ScanSource;
import dev.javelin.spark.internal.search.Search;
import dev.javelin.spark.internal.search.SearchCall;
import dev.javelin.spark.internal.search.SearchTarget;
import dev.javelin.spark.internal.search.SqlFilter;
import dev.javelin.spark.internal.shim.Nodes;
import dev.javelin.spark.internal.version.TableRef;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.OneRowRelation;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataTypes;

/** The arguments that every search function takes. */
public final class SearchArguments {
  public static final Parameter K =
      Parameter.optional("k", DataTypes.IntegerType, "How many rows; 10 by default");
  public static final Parameter FILTER =
      Parameter.optional("filter", DataTypes.StringType, "A condition that applies first");
  public static final Parameter VERSION =
      Parameter.optional("version", DataTypes.LongType, "A number or tag; by default the latest");
  public static final Parameter WITH_ROW_ID =
      Parameter.optional("with_row_id", DataTypes.BooleanType, "Whether to add _rowid");
  public static final Parameter NUM_RESULTS =
      Parameter.optional("num_results", DataTypes.IntegerType, "Another name for k");
  public static final Parameter LIMIT =
      Parameter.optional("limit", DataTypes.IntegerType, "Another name for k");

  private static final Parameter COLUMNS =
      Parameter.optional(
          "columns", DataTypes.createArrayType(DataTypes.StringType), "The columns to return");
  private static final Parameter OFFSET =
      Parameter.optional("offset", DataTypes.IntegerType, "How many of the best rows to skip");
  private static final Parameter PREFILTER =
      Parameter.optional("prefilter", DataTypes.BooleanType, "False filters the rows found");
  private static final int DEFAULT_K = 10;

  private final Arguments arguments;
  private final Options options;
  private final TableRef table;
  private final boolean travelsInTime;

  /** Chooses the version. */
  public SearchArguments(Arguments arguments) {
    this.arguments = arguments;
    options = arguments.options();
    TableRef named = arguments.tableToQuery();
    table = arguments.versionToQuery(named, VERSION.name());
    travelsInTime = named.pinned() != null || arguments.value(VERSION.name()).isPresent();
  }

  /** The table, a function's own parameters, and then the shared ones that are not among those. */
  public static List<Parameter> parameters(List<Parameter> own) {
    List<Parameter> shared =
        List.of(
            K,
            FILTER,
            VERSION,
            Parameter.BRANCH,
            WITH_ROW_ID,
            NUM_RESULTS,
            LIMIT,
            COLUMNS,
            OFFSET,
            PREFILTER);
    return Stream.of(List.of(Parameter.TABLE), own, shared)
        .flatMap(List::stream)
        .distinct()
        .toList();
  }

  Manifest version() {
    return table.manifest();
  }

  Dialect dialect() {
    return table.dialect();
  }

  public Schema schema() {
    return table.manifest().schema();
  }

  /** {@code otherNames} are more arguments that stand for k. */
  public int k(String... otherNames) {
    String[] names =
        Stream.concat(
                Stream.of(K, NUM_RESULTS, LIMIT).map(Parameter::name), Arrays.stream(otherNames))
            .toArray(String[]::new);
    return options.number(1, Integer.MAX_VALUE, names).map(Long::intValue).orElse(DEFAULT_K);
  }

  public int offset() {
    return options.number(0, Integer.MAX_VALUE, OFFSET.name()).map(Long::intValue).orElse(0);
  }

  public boolean prefilter() {
    return options.flag(PREFILTER.name()).orElse(true);
  }

  /** The function's result. A query may refer to the left side of a lateral join. */
  public LogicalPlan plan(Search search, List<Expression> queries) {
    ReadOptions reads = ReadOptions.from(Options.of(table.manifest().config()));
    reads.checkReadable(table.log(), table.manifest());
    ScanSource source = new ScanSource(table.location(), table.log(), table.manifest());
    SearchTarget target =
        new SearchTarget(search, source, travelsInTime, /* keepsVersion= */ true, schema(), reads);
    String text = options.text(FILTER.name()).orElse("");
    SearchCall.Request request =
        new SearchCall.Request(
            search.function(),
            new SearchCall.Chosen(target),
            SparkTypes.toSpark(columns(search.scores())),
            SparkTypes.toSpark(new Schema(search.scores())),
            text);
    SqlFilter filter =
        new SqlFilter(arguments.session(), table, text, reads.pushDownFilters(), table.dialect());
    SearchCall call = SearchCall.of(arguments.session(), request, queries, filter.addresses());
    return call.over(new OneRowRelation(), Nodes.attributes(call.elementSchema()), false);
  }

  private Schema columns(List<Field> scores) {
    Set<Field> columns = new LinkedHashSet<>();
    for (String name : names(COLUMNS).orElse(List.of("*"))) {
      if (name.equals("*")) {
        columns.addAll(schema().fields());
      } else if (Schema.find(scores, name).isEmpty()) {
        columns.add(column(name));
      }
    }
    if (options.flag(WITH_ROW_ID.name()).orElse(false)) {
      columns.add(ScanColumns.metadataField(MetadataColumn.ROW_ID));
    }
    Schema shown = new Schema(List.copyOf(columns));
    SearchResults.schemaOf(shown, scores); // Refuses a column that a score would hide.
    return shown;
  }

  private Field column(String name) {
    Optional<Field> metadata = MetadataColumn.named(name).map(ScanColumns::metadataField);
    return Schema.find(schema().fields(), name)
        .or(() -> metadata)
        .orElseGet(() -> schema().resolve(List.of(name)));
  }

  /** An array of names, or one text with commas between them. */
  Optional<List<String>> names(Parameter parameter) {
    return arguments.value(parameter.name()).map(given -> names(parameter, given));
  }

  private List<String> names(Parameter parameter, Literal given) {
    if (given.dataType() instanceof ArrayType type && given.value() instanceof ArrayData items) {
      return IntStream.range(0, items.numElements())
          .mapToObj(i -> String.valueOf(items.get(i, type.elementType())))
          .toList();
    }
    return Arrays.stream(arguments.text(parameter.name()).split(",")).map(String::strip).toList();
  }
}
