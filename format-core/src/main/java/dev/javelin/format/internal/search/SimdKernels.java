package dev.javelin.format.internal.search;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;

/**
 * Twins of the float {@link Kernels} on the Vector API, for JVMs started with {@code --add-modules
 * jdk.incubator.vector}, as Spark's launcher starts them.
 *
 * <p>The API is called through constant method handles, which the JIT inlines. An incubating module
 * cannot be compiled against for an older Java release, nor without a warning.
 */
public final class SimdKernels {
  /** Without the optimising compiler the Vector API is far slower than plain loops. */
  static final boolean AVAILABLE =
      ModuleLayer.boot().findModule("jdk.incubator.vector").isPresent()
          && !System.getProperty("java.vm.info", "").matches(".*(emulated-client|interpreted).*")
          && isUsable();

  private SimdKernels() {}

  public static float squaredDistance(float[] a, float[] b) {
    int whole = a.length & -Floats.LANES;
    float sum = 0;
    for (int i = whole; i < a.length; i++) {
      sum += (a[i] - b[i]) * (a[i] - b[i]);
    }
    try {
      Object sums = (Object) Floats.ZERO.invokeExact();
      for (int i = 0; i < whole; i += Floats.LANES) {
        Object difference = (Object) Floats.SUB.invokeExact(load(a, i), load(b, i));
        sums = addProduct(sums, difference, difference);
      }
      return sum + (float) Floats.SUM.invokeExact(sums);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  static float dot(float[] a, float[] b) {
    int whole = a.length & -Floats.LANES;
    float sum = 0;
    for (int i = whole; i < a.length; i++) {
      sum += a[i] * b[i];
    }
    try {
      Object sums = (Object) Floats.ZERO.invokeExact();
      for (int i = 0; i < whole; i += Floats.LANES) {
        sums = addProduct(sums, load(a, i), load(b, i));
      }
      return sum + (float) Floats.SUM.invokeExact(sums);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  private static Object load(float[] values, int from) throws Throwable {
    return (Object) Floats.LOAD.invokeExact((Object) values, from);
  }

  private static Object addProduct(Object sums, Object a, Object b) throws Throwable {
    return (Object) Floats.ADD.invokeExact(sums, (Object) Floats.MUL.invokeExact(a, b));
  }

  private static RuntimeException unchecked(Throwable cause) {
    if (cause instanceof Error error) {
      throw error;
    }
    return new IllegalStateException(cause);
  }

  private static boolean isUsable() {
    try {
      return Floats.LANES >= 4;
    } catch (LinkageError e) {
      return false; // A later Java changed the API.
    }
  }

  /** {@code FloatVector} in the processor's preferred size, with vectors typed as objects. */
  private static final class Floats {
    static final int LANES;
    static final MethodHandle ZERO;
    static final MethodHandle LOAD;
    static final MethodHandle ADD;
    static final MethodHandle SUB;
    static final MethodHandle MUL;
    static final MethodHandle SUM;

    static {
      try {
        Class<?> floats = type("FloatVector");
        Class<?> species = type("VectorSpecies");
        Object preferred = floats.getField("SPECIES_PREFERRED").get(null);
        LANES = (int) species.getMethod("length").invoke(preferred);
        ZERO = method("zero", species).bindTo(preferred);
        LOAD = method("fromArray", species, float[].class, int.class).bindTo(preferred);
        ADD = method("add", type("Vector"));
        SUB = method("sub", type("Vector"));
        MUL = method("mul", type("Vector"));
        Object addition = type("VectorOperators").getField("ADD").get(null);
        SUM =
            MethodHandles.insertArguments(
                method("reduceLanes", type("VectorOperators$Associative")), 1, addition);
      } catch (ReflectiveOperationException e) {
        throw new LinkageError("The Vector API is not as expected.", e);
      }
    }

    private static MethodHandle method(String name, Class<?>... parameters)
        throws ReflectiveOperationException {
      MethodHandle method =
          MethodHandles.lookup().unreflect(type("FloatVector").getMethod(name, parameters));
      return method.asType(method.type().erase());
    }

    private static Class<?> type(String name) throws ClassNotFoundException {
      return Class.forName("jdk.incubator.vector." + name);
    }
  }
}
