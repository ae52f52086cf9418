package dev.javelin.spark.internal.shim;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.lang3.ClassUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.sql.catalyst.parser.ParserInterface;
import org.codehaus.commons.compiler.CompileException;
import org.codehaus.janino.ClassBodyEvaluator;

/**
 * A parser that stands for another, with every parser interface and method that the other has.
 * Iceberg looks for its own interface on the session's parser.
 *
 * <p>Its class is made at run time, by the compiler that Spark uses for queries. One compiled
 * against Spark 4.0 would miss later methods, and drop the parameters of a statement. The JDK's
 * {@code Proxy} would hide a parser's {@code AnalysisException} in another exception.
 */
public abstract class ParserProxy {
  /** Answers each call of the parser. */
  public interface Handler {
    /**
     * Gives the result of a call.
     *
     * @param forward makes the same call of the other parser
     */
    Object answer(String method, List<Object> arguments, Supplier<Object> forward);
  }

  private record Generated(Class<?> type, List<Method> methods) {}

  private static final ClassValue<Generated> BY_PARSER =
      new ClassValue<>() {
        @Override
        protected Generated computeValue(Class<?> parser) {
          return generate(parser);
        }
      };

  /** Iceberg also follows such fields, to find its parser inside others. */
  private final ParserInterface delegate;

  private final Handler handler;

  protected ParserProxy(ParserInterface delegate, Handler handler) {
    this.delegate = delegate;
    this.handler = handler;
  }

  public static ParserInterface of(ParserInterface delegate, Handler handler) {
    try {
      return (ParserInterface)
          BY_PARSER
              .get(delegate.getClass())
              .type()
              .getConstructor(ParserInterface.class, Handler.class)
              .newInstance(delegate, handler);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Each generated method is a call of this one. */
  protected final Object call(int place, Object[] arguments) {
    Method method = BY_PARSER.get(delegate.getClass()).methods().get(place);
    return handler.answer(
        method.getName(), Arrays.asList(arguments), () -> forward(method, arguments));
  }

  private Object forward(Method method, Object[] arguments) {
    try {
      return method.invoke(delegate, arguments);
    } catch (ReflectiveOperationException e) {
      return ExceptionUtils.rethrow(e instanceof InvocationTargetException ? e.getCause() : e);
    }
  }

  private static Generated generate(Class<?> parser) {
    List<Class<?>> interfaces =
        ClassUtils.getAllInterfaces(parser).stream()
            .filter(ParserInterface.class::isAssignableFrom)
            .filter(type -> Modifier.isPublic(type.getModifiers()))
            .toList();
    Map<List<Object>, Method> bySignature = new LinkedHashMap<>();
    interfaces.stream()
        .flatMap(type -> Arrays.stream(type.getMethods()))
        .filter(method -> !Modifier.isStatic(method.getModifiers()))
        .forEach(
            method ->
                bySignature.putIfAbsent(
                    List.of(method.getName(), List.of(method.getParameterTypes())), method));
    List<Method> methods = List.copyOf(bySignature.values());

    StringBuilder body =
        new StringBuilder(
            "public LanceParserProxy(%s delegate, %s handler) { super(delegate, handler); }"
                .formatted(ParserInterface.class.getName(), Handler.class.getName()));
    for (int place = 0; place < methods.size(); place++) {
      body.append(source(methods.get(place), place));
    }
    ClassBodyEvaluator compiler = new ClassBodyEvaluator();
    compiler.setParentClassLoader(seeingOursAnd(parser));
    compiler.setClassName(ParserProxy.class.getPackageName() + ".LanceParserProxy");
    compiler.setExtendedClass(ParserProxy.class);
    compiler.setImplementedInterfaces(interfaces.toArray(Class<?>[]::new));
    try {
      compiler.cook(body.toString());
    } catch (CompileException e) {
      throw new IllegalStateException("Javelin cannot extend the parser " + parser.getName(), e);
    }
    return new Generated(compiler.getClazz(), methods);
  }

  private static String source(Method method, int place) {
    Class<?>[] types = method.getParameterTypes();
    Class<?> result = method.getReturnType();
    return "public %s %s(%s) { %s call(%s, new Object[] {%s}); }"
        .formatted(
            result.getTypeName(),
            method.getName(),
            IntStream.range(0, types.length)
                .mapToObj(i -> types[i].getTypeName() + " p" + i)
                .collect(Collectors.joining(", ")),
            result == void.class
                ? ""
                : "return (" + ClassUtils.primitiveToWrapper(result).getTypeName() + ")",
            place,
            IntStream.range(0, types.length)
                .mapToObj(i -> "p" + i)
                .collect(Collectors.joining(", ")));
  }

  /** One jar may be on Spark's class path and the other given by {@code --jars}. */
  private static ClassLoader seeingOursAnd(Class<?> parser) {
    return new ClassLoader(ParserProxy.class.getClassLoader()) {
      @Override
      protected Class<?> findClass(String name) throws ClassNotFoundException {
        return Class.forName(name, false, parser.getClassLoader());
      }
    };
  }
}
