package dev.javelin.format.testing;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * Seeded rows. Each field draws its own null pattern, list lengths and repetition (constant, runs,
 * few distinct values, none), which between them provoke every encoding.
 *
 * <p>From 2.1, Lance 7 cannot read two shapes even in its own files, so they are left out: a page
 * of fixed-size lists whose items are all null, and a full-zip page with a null struct above a
 * list, which aborts the JVM. It picks full-zip for wide values and for very sparse lists.
 */
public final class RandomRows {
  /** Counts on both sides of the 1,024-value block and the 4,096-value chunk. */
  private static final int[] ROW_COUNTS = {1, 2, 9, 100, 300, 1023, 1024, 1025, 2500, 4097, 9000};

  private static final int MAX_VALUES = 150_000;

  private final Random random;
  private final boolean nullStructs;
  private final boolean spareLance7;

  /**
   * Where a field sits.
   *
   * @param lists how many lists enclose it
   * @param tame whether its values must stay short and dense, to keep it out of full-zip pages
   */
  private record Place(int lists, boolean tame) {}

  private RandomRows(long seed, String version, boolean spareLance7) {
    this.spareLance7 = spareLance7 && !version.equals("2.0");
    this.random = scrambled(~seed);
    this.nullStructs = !version.equals("2.0");
  }

  /** A random schema and row count too. */
  public static Rows of(long seed, String version) {
    Schema schema = RandomSchemas.of(seed, version);
    int count = ROW_COUNTS[scrambled(seed * 31).nextInt(ROW_COUNTS.length)];
    int valuesPerRow = schema.getFields().stream().mapToInt(RandomRows::typicalValues).sum();
    return of(seed, version, schema, Math.max(1, Math.min(count, MAX_VALUES / valuesPerRow)));
  }

  public static Rows of(long seed, String version, String schema, int count) {
    return of(seed, version, Schemas.parse(schema), count);
  }

  public static Rows of(long seed, String version, Schema schema, int count) {
    return new RandomRows(seed, version, true).rows(schema, count);
  }

  /** Also draws the two shapes that Lance 7 cannot read. */
  public static Rows unrestricted(long seed, String version, Schema schema, int count) {
    return new RandomRows(seed, version, false).rows(schema, count);
  }

  private Rows rows(Schema schema, int count) {
    Supplier<List<Object>> rows = structs(schema.getFields(), new Place(0, false));
    return new Rows(schema, Stream.generate(rows).limit(count).toList());
  }

  /** {@code Random} starts alike for neighbouring seeds. */
  public static Random scrambled(long seed) {
    return new Random(new SplittableRandom(seed).nextLong());
  }

  private static int typicalValues(Field field) {
    int below = field.getChildren().stream().mapToInt(RandomRows::typicalValues).sum();
    if (field.getType() instanceof ArrowType.FixedSizeList list) {
      return list.getListSize() * below;
    }
    return field.getType() instanceof ArrowType.Struct ? below : 1 + 4 * below;
  }

  /** Lance 7 would pick full-zip for this field or one below it, whatever the values. */
  private static boolean alwaysFullZip(Field field) {
    return field.getMetadata().containsValue("fullzip")
        || (field.getType() instanceof ArrowType.FixedSizeBinary b && b.getByteWidth() >= 256)
        || (field.getType() instanceof ArrowType.FixedSizeList l && l.getListSize() >= 32)
        || field.getChildren().stream().anyMatch(RandomRows::alwaysFullZip);
  }

  private static boolean hasList(Field field) {
    return switch (field.getType().getTypeID()) {
      case List, LargeList, Map -> true;
      default -> field.getChildren().stream().anyMatch(RandomRows::hasList);
    };
  }

  private Supplier<List<Object>> structs(List<Field> fields, Place place) {
    List<Supplier<?>> children = fields.stream().<Supplier<?>>map(f -> field(f, place)).toList();
    return () -> children.stream().<Object>map(Supplier::get).toList();
  }

  private Supplier<?> field(Field field, Place outer) {
    boolean struct = field.getType() instanceof ArrowType.Struct;
    boolean overList = struct && hasList(field) && spareLance7;
    if (!field.isNullable()
        || (struct && !nullStructs)
        || (overList && alwaysFullZip(field))
        || (overList && random.nextBoolean())) {
      return values(field, outer);
    }
    Place place = overList ? new Place(outer.lists, true) : outer;
    BooleanSupplier isNull = place.tame ? () -> random.nextInt(8) == 0 : nullPattern();
    Supplier<?> values = values(field, place);
    return () -> isNull.getAsBoolean() ? null : values.get();
  }

  private Supplier<?> values(Field field, Place place) {
    List<Field> children = field.getChildren();
    Place inside = new Place(place.lists + 1, place.tame);
    return switch (field.getType().getTypeID()) {
      case Null -> () -> null;
      case Struct -> structs(children, place);
      case List, LargeList -> lists(field(children.get(0), inside), lengths(place));
      case Map -> maps(lists(structs(children.get(0).getChildren(), inside), lengths(place)));
      case FixedSizeList -> fixedLists(field, inside);
      default -> {
        int maxWords = place.tame ? 8 : place.lists > 0 ? 60 : 10_000;
        Supplier<?> scalars = RandomScalars.of(random, field, maxWords);
        // Several draws of one dictionary column must fit an 8-bit key together.
        yield repeated(field.getDictionary() == null ? scalars : pool(scalars, 30));
      }
    };
  }

  private Supplier<?> fixedLists(Field field, Place inside) {
    Field item = field.getChildren().get(0);
    Supplier<List<Object>> lists =
        lists(field(item, inside), ((ArrowType.FixedSizeList) field.getType())::getListSize);
    Supplier<?> present = values(item, inside);
    return () -> {
      List<Object> list = lists.get();
      if (spareLance7 && list.stream().allMatch(Objects::isNull)) {
        list.set(0, present.get());
      }
      return list;
    };
  }

  private Supplier<?> repeated(Supplier<?> values) {
    return switch (random.nextInt(10)) {
      case 0 -> pool(values, 1);
      case 1 -> pool(values, 12);
      case 2 -> pool(values, 300);
      case 3 -> runs(values, 20);
      case 4 -> runs(pool(values, 40), 700);
      default -> values;
    };
  }

  private Supplier<?> pool(Supplier<?> values, int maxSize) {
    List<?> pool = Stream.generate(values).limit(1 + random.nextInt(maxSize)).toList();
    return () -> pool.get(random.nextInt(pool.size()));
  }

  private <T> Supplier<T> runs(Supplier<T> values, int maxLength) {
    return new Supplier<>() {
      private int left;
      private T value;

      @Override
      public T get() {
        if (left-- == 0) {
          left = random.nextInt(maxLength);
          value = values.get();
        }
        return value;
      }
    };
  }

  private BooleanSupplier nullPattern() {
    return switch (random.nextInt(16)) {
      case 0 -> () -> true;
      case 1 -> () -> random.nextInt(50) != 0;
      case 2, 3 -> random::nextBoolean;
      case 4, 5, 6 -> () -> random.nextInt(10) == 0;
      case 7 -> () -> random.nextInt(500) == 0;
      case 8, 9 -> runs(random::nextBoolean, random.nextBoolean() ? 30 : 1500)::get;
      default -> () -> false;
    };
  }

  private IntSupplier lengths(Place place) {
    int longest = place.lists == 0 ? 5000 : 20;
    return switch (place.tame ? -1 : random.nextInt(12)) {
      case 0 -> () -> 0;
      case 1 -> () -> 2;
      case 2 -> () -> random.nextInt(20) == 0 ? 3 : 0;
      case 3 -> () -> 1 + random.nextInt(4);
      // A list that spans several chunks.
      case 4 -> () -> random.nextInt(random.nextInt(700) == 0 ? longest : 3);
      default -> () -> random.nextInt(6);
    };
  }

  private static Supplier<List<Object>> lists(Supplier<?> items, IntSupplier lengths) {
    return () -> {
      List<Object> list = new ArrayList<>();
      for (int left = lengths.getAsInt(); left > 0; left--) {
        list.add(items.get());
      }
      return list;
    };
  }

  private static Supplier<?> maps(Supplier<List<Object>> entries) {
    return () -> {
      Set<Object> keys = new HashSet<>();
      return entries.get().stream().filter(entry -> keys.add(((List<?>) entry).get(0))).toList();
    };
  }
}
