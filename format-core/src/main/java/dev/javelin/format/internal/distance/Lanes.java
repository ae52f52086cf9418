package dev.javelin.format.internal.distance;

import static dev.javelin.format.internal.distance.VectorApi.method;
import static dev.javelin.format.internal.distance.VectorApi.operator;
import static dev.javelin.format.internal.distance.VectorApi.type;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;

/**
 * The Vector API, for JVMs started with {@code --add-modules jdk.incubator.vector}, as Spark's
 * launcher starts them.
 *
 * <p>It is called through constant method handles, which the JIT inlines. An incubating module
 * cannot be compiled against for an older Java release, nor without a warning.
 */
public final class Lanes {
  /** Without the optimising compiler the Vector API is far slower than plain loops. */
  public static final boolean AVAILABLE =
      ModuleLayer.boot().findModule("jdk.incubator.vector").isPresent()
          && !System.getProperty("java.vm.info", "").matches(".*(emulated-client|interpreted).*")
          && isUsable();

  private Lanes() {}

  /** What to throw for a failure in a handle. */
  public static RuntimeException unchecked(Throwable cause) {
    if (cause instanceof Error error) {
      throw error;
    }
    return new IllegalStateException(cause);
  }

  /** An x86 processor without AVX2 may lack a fused multiply-add, whose emulation is very slow. */
  private static boolean isUsable() {
    try {
      return Floats.COUNT >= (System.getProperty("os.arch", "").matches("amd64|x86.*") ? 8 : 4);
    } catch (LinkageError e) {
      return false; // A later Java changed the API.
    }
  }

  /** {@code FloatVector} in the processor's preferred size, with references typed as objects. */
  public static final class Floats {
    public static final int COUNT;
    public static final MethodHandle ZERO;
    public static final MethodHandle LOAD;
    public static final MethodHandle STORE;
    public static final MethodHandle BROADCAST;
    public static final MethodHandle ADD;
    public static final MethodHandle SUB;
    public static final MethodHandle FMA;
    public static final MethodHandle SUM;
    public static final MethodHandle LESS;
    public static final MethodHandle BLEND;

    static {
      try {
        Class<?> vector = type("Vector");
        Class<?> species = type("VectorSpecies");
        Object preferred = type("FloatVector").getField("SPECIES_PREFERRED").get(null);
        COUNT = (int) species.getMethod("length").invoke(preferred);
        ZERO = method("FloatVector", "zero", species).bindTo(preferred);
        LOAD =
            method("FloatVector", "fromArray", species, float[].class, int.class).bindTo(preferred);
        STORE = method("FloatVector", "intoArray", float[].class, int.class);
        BROADCAST = method("FloatVector", "broadcast", species, float.class).bindTo(preferred);
        ADD = method("FloatVector", "add", vector);
        SUB = method("FloatVector", "sub", vector);
        FMA = method("FloatVector", "fma", vector, vector);
        LESS = method("FloatVector", "lt", vector);
        BLEND = method("FloatVector", "blend", vector, type("VectorMask"));
        SUM =
            MethodHandles.insertArguments(
                method("FloatVector", "reduceLanes", type("VectorOperators$Associative")),
                1,
                operator("ADD"));
      } catch (ReflectiveOperationException e) {
        throw new LinkageError("The Vector API is not as expected.", e);
      }
    }

    private Floats() {}
  }

  /** {@code IntVector} in the shape of {@link Floats}, with references typed as objects. */
  public static final class Ints {
    public static final MethodHandle LOAD;
    public static final MethodHandle BROADCAST;
    public static final MethodHandle ADD;
    public static final MethodHandle AND;
    public static final MethodHandle SHIFT_RIGHT;
    public static final MethodHandle SUM;
    public static final MethodHandle TO_FLOATS;

    /** Multiplies the 16-bit halves of two vectors' lanes, each with its like. */
    public static final MethodHandle MUL_HALVES;

    static {
      try {
        Class<?> vector = type("Vector");
        Class<?> species = type("VectorSpecies");
        Object floats = type("FloatVector").getField("SPECIES_PREFERRED").get(null);
        Object ints = species.getMethod("withLanes", Class.class).invoke(floats, int.class);
        LOAD = method("IntVector", "fromArray", species, int[].class, int.class).bindTo(ints);
        BROADCAST = method("IntVector", "broadcast", species, int.class).bindTo(ints);
        ADD = method("IntVector", "add", vector);
        AND = method("IntVector", "and", vector);
        SHIFT_RIGHT =
            MethodHandles.insertArguments(
                method("IntVector", "lanewise", type("VectorOperators$Binary"), int.class),
                1,
                operator("LSHR"));
        SUM =
            MethodHandles.insertArguments(
                method("IntVector", "reduceLanes", type("VectorOperators$Associative")),
                1,
                operator("ADD"));
        TO_FLOATS =
            MethodHandles.insertArguments(
                method(
                    "Vector",
                    "convertShape",
                    type("VectorOperators$Conversion"),
                    species,
                    int.class),
                1,
                operator("I2F"),
                floats,
                0);
        MethodHandle halves = method("Vector", "reinterpretAsShorts");
        MUL_HALVES =
            MethodHandles.filterReturnValue(
                MethodHandles.filterArguments(
                    method("ShortVector", "mul", vector), 0, halves, halves),
                method("Vector", "reinterpretAsInts"));
      } catch (ReflectiveOperationException e) {
        throw new LinkageError("The Vector API is not as expected.", e);
      }
    }

    private Ints() {}
  }
}
