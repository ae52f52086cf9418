package dev.javelin.format.testing;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;

/** The long tests run a sample in every build, and whole under {@code mvn -Psoak verify}. */
public final class Soak {
  private static final boolean WHOLE = Boolean.getBoolean("javelin.soak");

  private Soak() {}

  /** Marks a test that has more to do under the profile, which runs no other. */
  @Tag("soak")
  @Retention(RetentionPolicy.RUNTIME)
  @Target({ElementType.TYPE, ElementType.METHOD})
  public @interface Sampled {}

  /** The sample of a parameterized test is its last case of every so many. */
  @Sampled
  @ExtendWith(Sampler.class)
  @Retention(RetentionPolicy.RUNTIME)
  @Target(ElementType.METHOD)
  public @interface OneIn {
    int value();
  }

  static final class Sampler implements ExecutionCondition {
    private static final Pattern CASE = Pattern.compile("invocation:#(\\d+)]$");

    @Override
    public ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext context) {
      Matcher number = CASE.matcher(context.getUniqueId());
      int step = context.getRequiredTestMethod().getAnnotation(OneIn.class).value();
      return !number.find() || takes(Integer.parseInt(number.group(1)), step)
          ? ConditionEvaluationResult.enabled("in the sample")
          : ConditionEvaluationResult.disabled("runs under -Psoak");
    }
  }

  public static int size(int sample, int whole) {
    return WHOLE ? whole : sample;
  }

  /** A system property of this name sets any other size. */
  public static int size(String property, int sample, int whole) {
    return Integer.getInteger(property, size(sample, whole));
  }

  /** The cases that {@link #takes} chooses. */
  public static List<String> oneIn(int step, String... cases) {
    return IntStream.range(0, cases.length)
        .filter(i -> takes(i, step))
        .mapToObj(i -> cases[i])
        .toList();
  }

  /** Whether the case of this number belongs to a sample of one in {@code step}. */
  public static boolean takes(int number, int step) {
    return WHOLE || number % step == 0;
  }
}
