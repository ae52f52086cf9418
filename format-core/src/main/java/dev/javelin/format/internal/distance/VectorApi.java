package dev.javelin.format.internal.distance;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;

/**
 * Finds the Vector API's members by name. It has no initializer, so threads that start with
 * different classes of {@link Lanes} cannot wait for each other here.
 */
final class VectorApi {
  private VectorApi() {}

  static MethodHandle method(String owner, String name, Class<?>... parameters)
      throws ReflectiveOperationException {
    MethodHandle method = MethodHandles.lookup().unreflect(type(owner).getMethod(name, parameters));
    return method.asType(method.type().erase());
  }

  static Object operator(String name) throws ReflectiveOperationException {
    return type("VectorOperators").getField(name).get(null);
  }

  static Class<?> type(String name) throws ClassNotFoundException {
    return Class.forName("jdk.incubator.vector." + name);
  }
}
