package dev.javelin.format.testing;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.DoubleSupplier;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.apache.arrow.memory.util.Float16;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/** Non-null values of one leaf type, in a shape drawn once: narrow, ascending, extreme, wide. */
final class RandomScalars {
  private static final long MILLIS_PER_DAY = 86_400_000;
  private static final List<String> WORDS =
      List.of(
          "the",
          "carefully",
          "final",
          "packages",
          "https://example.org/",
          "naïve",
          "雪",
          "🙂",
          "'",
          "100%",
          "deposits",
          "\0",
          "sleep",
          "among");
  private static final double[] SPECIAL_FLOATS = {
    Double.NaN,
    -0.0,
    0.0,
    Double.POSITIVE_INFINITY,
    Double.NEGATIVE_INFINITY,
    Double.MIN_VALUE,
    Double.MAX_VALUE,
    Float.MIN_VALUE,
    -Float.MAX_VALUE,
    1.0
  };

  private final Random random;

  private RandomScalars(Random random) {
    this.random = random;
  }

  /** No text or binary value is longer than {@code maxWords} words. */
  static Supplier<?> of(Random random, Field field, int maxWords) {
    RandomScalars scalars = new RandomScalars(random);
    ArrowType type = field.getType();
    // The references cannot put values of tens of kilobytes in a mini-block.
    int limit = field.getMetadata().containsValue("miniblock") ? Math.min(60, maxWords) : maxWords;
    return switch (type.getTypeID()) {
      case Bool -> random::nextBoolean;
      case FloatingPoint -> scalars.floats(ArrowValues.width(type));
      case Decimal -> scalars.decimals((ArrowType.Decimal) type);
      case Utf8, LargeUtf8 -> Schemas.isJson(field) ? () -> scalars.json(0) : scalars.text(limit);
      case Binary, LargeBinary -> scalars.binaries(limit);
      case FixedSizeBinary -> () -> scalars.bytes(ArrowValues.width(type));
      default -> scalars.integers(type);
    };
  }

  private Supplier<Long> integers(ArrowType type) {
    int bits = 8 * ArrowValues.width(type);
    LongSupplier values = longs(bits);
    if (type instanceof ArrowType.Time time) {
      long day = 86_400 * (long) Math.pow(1000, time.getUnit().ordinal());
      return () -> Math.floorMod(values.getAsLong(), day);
    } else if (type instanceof ArrowType.Date date && date.getUnit() == DateUnit.MILLISECOND) {
      return () -> values.getAsLong() % 2_000_000 * MILLIS_PER_DAY;
    } else if (type instanceof ArrowType.Int integer && !integer.getIsSigned()) {
      return () -> values.getAsLong() << (64 - bits) >>> (64 - bits);
    }
    return () -> values.getAsLong() << (64 - bits) >> (64 - bits);
  }

  private LongSupplier longs(int bits) {
    int unused = 64 - 1 - random.nextInt(bits);
    long lowest = -1L << (bits - 1);
    long[] extremes = {0, 1, -1, lowest, ~lowest};
    AtomicLong counter = new AtomicLong(random.nextLong() >>> unused);
    return switch (random.nextInt(7)) {
      case 0 -> random::nextLong;
      case 1 -> () -> extremes[random.nextInt(extremes.length)];
      case 2 -> counter::getAndIncrement;
      case 3 -> () -> random.nextLong() >> unused;
      // Blocks of differing bit widths.
      case 4 -> () -> random.nextInt(1500) == 0 ? random.nextLong() : random.nextInt(8);
      default -> () -> random.nextLong() >>> unused;
    };
  }

  private Supplier<?> floats(int width) {
    DoubleSupplier values =
        switch (random.nextInt(4)) {
          case 0 -> () -> SPECIAL_FLOATS[random.nextInt(SPECIAL_FLOATS.length)];
          case 1 -> () -> random.nextInt(10_000) / 100.0;
          case 2 -> () -> 20 + random.nextDouble() / 8;
          default -> random::nextGaussian;
        };
    return switch (width) {
      case 2 -> () -> Float16.toFloat(Float16.toFloat16((float) values.getAsDouble()));
      case 4 -> () -> (float) values.getAsDouble();
      default -> values::getAsDouble;
    };
  }

  private Supplier<?> decimals(ArrowType.Decimal type) {
    int digits =
        random.nextBoolean() ? type.getPrecision() : 1 + random.nextInt(type.getPrecision());
    BigInteger limit = BigInteger.TEN.pow(digits);
    boolean signed = random.nextBoolean();
    return () -> {
      BigInteger unscaled = new BigInteger(limit.bitLength() + 4, random).mod(limit);
      return new BigDecimal(
          signed && random.nextBoolean() ? unscaled.negate() : unscaled, type.getScale());
    };
  }

  private Supplier<String> text(int limit) {
    AtomicLong counter = new AtomicLong();
    return switch (random.nextInt(9)) {
      case 0 -> () -> random.nextInt(4) == 0 ? words(1) : "";
      case 1 -> () -> "customer#" + counter.getAndIncrement();
      case 2 -> () -> Long.toString(random.nextLong(), 36);
      case 3 -> () -> words(Math.min(limit, 30 + random.nextInt(60)));
      case 4 -> () -> words(random.nextInt(400) > 0 ? 2 : limit);
      case 5 -> () -> Character.toString('a' + random.nextInt(26));
      default -> () -> words(random.nextInt(Math.min(limit, 12)));
    };
  }

  private Supplier<?> binaries(int limit) {
    Supplier<String> text = text(limit);
    return switch (random.nextInt(5)) {
      case 0 -> () -> bytes(random.nextInt(20));
      case 1 -> () -> bytes(8);
      case 2 -> () -> bytes(random.nextInt(Math.min(1000, 6 * limit)));
      default -> () -> Bytes.utf8(text.get());
    };
  }

  private String words(int count) {
    StringBuilder text = new StringBuilder();
    for (int i = 0; i < count; i++) {
      text.append(i == 0 ? "" : " ").append(WORDS.get(random.nextInt(WORDS.size())));
    }
    return text.toString();
  }

  private Bytes bytes(int length) {
    byte[] bytes = new byte[length];
    random.nextBytes(bytes);
    return new Bytes(bytes);
  }

  /** Compact and with sorted keys, which is how Lance gives JSON back. */
  private String json(int depth) {
    return switch (random.nextInt(depth < 2 ? 8 : 5)) {
      case 0 -> List.of("true", "false", "null", "[]", "{}").get(random.nextInt(5));
      case 1 -> Long.toString(random.nextLong() >> random.nextInt(64));
      case 2 -> random.nextInt(1000) + ".25";
      case 3, 4 -> "\"é\\\"" + random.nextInt(100) + "\"";
      case 5 -> "[" + json(depth + 1) + "," + json(depth + 1) + "]";
      default -> "{\"a\":" + json(depth + 1) + ",\"b\":" + json(depth + 1) + "}";
    };
  }
}
