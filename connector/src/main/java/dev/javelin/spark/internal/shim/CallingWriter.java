package dev.javelin.spark.internal.shim;

import dev.javelin.format.error.UnsupportedFeatureException;
import java.lang.reflect.Field;
import java.lang.reflect.InaccessibleObjectException;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.connector.expressions.Expressions;
import org.apache.spark.sql.connector.expressions.Transform;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.collection.Seq;

/**
 * Finds the {@code partitionBy} or {@code clusterBy} of the writer that is calling. Spark tells it
 * to no source with a catalog when it appends or overwrites a path, nor to any sink of a stream.
 * The writer is on the stack, and the JDK shows a frame's variables to code for which {@code
 * java.lang} is open, as Spark's launchers have it.
 */
public final class CallingWriter {
  private static final Pattern WRITER =
      Pattern.compile("org\\.apache\\.spark\\.sql\\..*Data(Frame|Stream)Writer");
  private static final String CLUSTERING = "clusteringColumns";
  private static final int FRAMES = 28;

  private CallingWriter() {}

  /** No transforms if no writer is calling, or it has none; nothing if that cannot be seen. */
  public static Optional<Transform[]> partitioning() {
    try {
      Object writer = find();
      if (writer == null) {
        return Optional.of(new Transform[0]);
      }
      // Spark 3.5 lacks the field, and Spark 4 refuses a writer with both.
      List<String> clustering =
          FieldUtils.getField(writer.getClass(), CLUSTERING, true) == null
              ? List.of()
              : names(writer, CLUSTERING);
      return Optional.of(
          clustering.isEmpty()
              ? names(writer, "partitioningColumns").stream()
                  .map(Expressions::identity)
                  .toArray(Transform[]::new)
              : new Transform[] {
                ClusterBy.transform(clustering.stream().map(Expressions::column).toList())
              });
    } catch (ReflectiveOperationException
        | InaccessibleObjectException
        | IllegalArgumentException e) {
      return Optional.empty();
    }
  }

  /** The format of the calling writer, if that is seen to overwrite. */
  public static Optional<String> overwritingFormat() {
    try {
      Object writer = find();
      // The field's name differs between releases.
      for (Field field : FieldUtils.getAllFieldsList(Shims.WRITER)) {
        if (writer != null
            && field.getType() == SaveMode.class
            && FieldUtils.readField(field, writer, true) == SaveMode.Overwrite) {
          return Optional.of((String) FieldUtils.readField(writer, "source", true));
        }
      }
      return Optional.empty();
    } catch (ReflectiveOperationException
        | InaccessibleObjectException
        | IllegalArgumentException e) {
      return Optional.empty();
    }
  }

  @SuppressWarnings("unchecked") // The type of those fields.
  private static List<String> names(Object writer, String field) throws IllegalAccessException {
    Option<Seq<String>> names = (Option<Seq<String>>) FieldUtils.readField(writer, field, true);
    return names.isEmpty() ? List.of() : Scala.asJava(names.get());
  }

  private static @Nullable Object find() throws ReflectiveOperationException {
    if (StackWalker.getInstance()
        .walk(frames -> frames.limit(FRAMES).noneMatch(CallingWriter::isOfWriter))) {
      return null;
    }
    Class<?> liveFrame = Class.forName("java.lang.LiveStackFrame");
    Method walker = liveFrame.getMethod("getStackWalker");
    Method variables = liveFrame.getMethod("getLocals");
    walker.setAccessible(true);
    variables.setAccessible(true);
    for (StackWalker.StackFrame frame :
        ((StackWalker) walker.invoke(null)).walk(frames -> frames.limit(FRAMES).toList())) {
      if (isOfWriter(frame)) {
        for (Object value : (Object[]) variables.invoke(frame)) {
          if (value != null && WRITER.matcher(value.getClass().getName()).matches()) {
            return value;
          }
        }
      }
    }
    // Spark uses the writer after this call, but a compiler may have split it into its fields.
    throw new IllegalAccessException("No frame shows its writer");
  }

  private static boolean isOfWriter(StackWalker.StackFrame frame) {
    return WRITER.matcher(frame.getClassName()).matches();
  }

  /** The refusal of a write whose {@link #partitioning} cannot be seen. */
  public static UnsupportedFeatureException hidden() {
    return new UnsupportedFeatureException(
        "This JVM hides how the write is to be partitioned. Start it with"
            + " --add-opens=java.base/java.lang=ALL-UNNAMED, as Spark's launchers do, or create the"
            + " table first and leave out partitionBy.");
  }
}
