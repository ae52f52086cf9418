package dev.javelin.spark.internal.table;

import dev.javelin.format.internal.manifest.Damage;
import dev.javelin.format.internal.manifest.Listing;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.manifest.TableLog;
import dev.javelin.spark.internal.options.Times;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongPredicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.connector.expressions.SortDirection;
import org.apache.spark.sql.connector.expressions.SortOrder;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.SupportsPushDownFilters;
import org.apache.spark.sql.connector.read.SupportsPushDownLimit;
import org.apache.spark.sql.connector.read.SupportsPushDownTopN;
import org.apache.spark.sql.sources.And;
import org.apache.spark.sql.sources.EqualTo;
import org.apache.spark.sql.sources.Filter;
import org.apache.spark.sql.sources.GreaterThan;
import org.apache.spark.sql.sources.GreaterThanOrEqual;
import org.apache.spark.sql.sources.In;
import org.apache.spark.sql.sources.IsNotNull;
import org.apache.spark.sql.sources.LessThan;
import org.apache.spark.sql.sources.LessThanOrEqual;
import org.apache.spark.sql.sources.Or;

/** Reads only those manifests for {@code t.versions} that a filter and a limit leave. */
final class VersionsScanBuilder
    implements SupportsPushDownFilters, SupportsPushDownLimit, SupportsPushDownTopN {
  private static final String VERSION = "version";
  private static final String TIMESTAMP = "timestamp";

  /** How far other writers' clocks may put versions out of order. S3 turns away worse ones. */
  private static final Duration CLOCK_SKEW = Duration.ofMinutes(30);

  private final TableLog log;
  private final Supplier<Manifest> last;
  private final List<Filter> pushed = new ArrayList<>();
  private LongPredicate wanted = version -> true;
  private Optional<Instant> notBefore = Optional.empty();
  private Optional<Instant> notAfter = Optional.empty();
  private int limit = Integer.MAX_VALUE;
  private boolean newestFirst;

  VersionsScanBuilder(TableLog log, Supplier<Manifest> last) {
    this.log = log;
    this.last = last;
  }

  @Override
  public Filter[] pushFilters(Filter[] filters) {
    List<Filter> left = new ArrayList<>();
    for (Filter filter : filters) {
      Optional<LongPredicate> test = testOf(filter);
      test.ifPresentOrElse(exact -> wanted = wanted.and(exact), () -> boundTime(filter));
      (test.isPresent() ? pushed : left).add(filter);
    }
    return left.toArray(Filter[]::new);
  }

  @Override
  public Filter[] pushedFilters() {
    return pushed.toArray(Filter[]::new);
  }

  @Override
  public boolean pushLimit(int count) {
    limit = count;
    return true;
  }

  @Override
  public boolean pushTopN(SortOrder[] orders, int count) {
    if (!orders[0].expression().describe().equals(VERSION)) {
      return false;
    }
    newestFirst = orders[0].direction() == SortDirection.DESCENDING;
    return pushLimit(count);
  }

  @Override
  public boolean isPartiallyPushed() {
    return true;
  }

  @Override
  public Scan build() {
    long end = Damage.numberOf(log, last);
    wanted = wanted.and(version -> version <= end);
    List<Long> versions = new ArrayList<>(listed().stream().filter(wanted::test).toList());
    notBefore.ifPresent(
        time -> versions.subList(0, countUpTo(versions, time.minus(CLOCK_SKEW))).clear());
    notAfter.ifPresent(
        time ->
            versions.subList(countUpTo(versions, time.plus(CLOCK_SKEW)), versions.size()).clear());
    if (newestFirst) {
      Collections.reverse(versions);
    }
    List<Row> rows = new ArrayList<>();
    for (int next = 0;
        next < versions.size() && rows.size() < limit; ) { // A cleanup may take some.
      int count = Math.min(versions.size() - next, limit - rows.size());
      rows.addAll(MetadataTables.versions(log, versions.subList(next, next + count)));
      next += count;
    }
    return new LocalRows(MetadataTables.VERSIONS.columns(), rows);
  }

  private List<Long> listed() {
    if (newestFirst) {
      Listing newest = log.newest();
      if (newest.whole() || newest.versions().stream().filter(wanted::test).count() >= limit) {
        return newest.versions();
      }
    }
    return log.versions();
  }

  /** How many of some ascending versions are no later than a time, by bisection. */
  private int countUpTo(List<Long> versions, Instant time) {
    int low = 0;
    int high = versions.size();
    while (low < high) {
      int middle = (low + high) >>> 1;
      Manifest manifest = Damage.firstReadable(log, List.of(versions.get(middle)));
      if (manifest == null) {
        versions.remove(middle);
        high--;
      } else if (manifest.timestamp().isAfter(time)) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }

  private void boundTime(Filter filter) {
    if (!List.of(filter.references()).equals(List.of(TIMESTAMP))) {
      return;
    }
    Optional<Instant> time = valueOf(filter).map(VersionsScanBuilder::toInstant);
    if (time.isPresent() && !(filter instanceof LessThan || filter instanceof LessThanOrEqual)) {
      notBefore = time;
    }
    if (time.isPresent()
        && !(filter instanceof GreaterThan || filter instanceof GreaterThanOrEqual)) {
      notAfter = time;
    }
  }

  private static Instant toInstant(Object time) {
    return time instanceof Instant instant
        ? instant
        : Times.ofMicros(DateTimeUtils.fromJavaTimestamp((java.sql.Timestamp) time));
  }

  /** The test that a filter makes of the version's number, if it is no more than that. */
  private static Optional<LongPredicate> testOf(Filter filter) {
    if (!Arrays.stream(filter.references()).allMatch(VERSION::equals)) {
      return Optional.empty();
    } else if (filter instanceof IsNotNull) {
      return Optional.of(version -> true);
    } else if (filter instanceof And both) {
      return testOf(both.left()).flatMap(left -> testOf(both.right()).map(left::and));
    } else if (filter instanceof Or either) {
      return testOf(either.left()).flatMap(left -> testOf(either.right()).map(left::or));
    } else if (filter instanceof In in) {
      Set<Object> values = Arrays.stream(in.values()).collect(Collectors.toSet());
      return Optional.of(values::contains);
    }
    return valueOf(filter).map(value -> comparison(filter, (Long) value));
  }

  private static LongPredicate comparison(Filter filter, long value) {
    boolean below = filter instanceof LessThan || filter instanceof LessThanOrEqual;
    boolean above = filter instanceof GreaterThan || filter instanceof GreaterThanOrEqual;
    boolean equal = !(filter instanceof LessThan || filter instanceof GreaterThan);
    return version -> version == value ? equal : version < value ? below : above;
  }

  /** What a comparison compares its column with. */
  private static Optional<Object> valueOf(Filter filter) {
    if (filter instanceof EqualTo test) {
      return Optional.ofNullable(test.value());
    } else if (filter instanceof LessThan test) {
      return Optional.ofNullable(test.value());
    } else if (filter instanceof LessThanOrEqual test) {
      return Optional.ofNullable(test.value());
    } else if (filter instanceof GreaterThan test) {
      return Optional.ofNullable(test.value());
    }
    return Optional.ofNullable(filter instanceof GreaterThanOrEqual test ? test.value() : null);
  }
}
