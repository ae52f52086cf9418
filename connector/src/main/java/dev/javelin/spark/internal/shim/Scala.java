package dev.javelin.spark.internal.shim;

import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import scala.Option;
import scala.Tuple2;
import scala.collection.JavaConverters;
import scala.collection.immutable.Map$;
import scala.collection.immutable.Seq;

/** Scala's collections to and from Java's, in Scala 2.12 and 2.13. */
@SuppressWarnings("deprecation") // The converters that replace these are missing from 2.12.
public final class Scala {
  private Scala() {}

  public static <T> List<T> asJava(scala.collection.Seq<T> items) {
    return JavaConverters.seqAsJavaList(items);
  }

  public static <K, V> Map<K, V> asJava(scala.collection.Map<K, V> entries) {
    return JavaConverters.mapAsJavaMap(entries);
  }

  public static <T> Optional<T> asJava(Option<T> value) {
    return value.isDefined() ? Optional.ofNullable(value.get()) : Optional.empty();
  }

  public static <T> Iterator<T> asJava(scala.collection.Iterator<T> items) {
    return JavaConverters.asJavaIterator(items);
  }

  public static <T> scala.collection.Iterator<T> iterator(Iterator<T> items) {
    return JavaConverters.asScalaIterator(items);
  }

  public static <T> Seq<T> concat(scala.collection.Seq<T> first, scala.collection.Seq<T> second) {
    return seq(Stream.concat(asJava(first).stream(), asJava(second).stream()).toList());
  }

  @SuppressWarnings("unchecked") // Scala 2.13 gives Java no type for the sum.
  public static <K, V> scala.collection.immutable.Map<K, V> map(Map<K, V> entries) {
    scala.collection.immutable.Map<K, V> map = Map$.MODULE$.empty();
    for (Map.Entry<K, V> entry : entries.entrySet()) {
      map = map.$plus(new Tuple2<>(entry.getKey(), entry.getValue()));
    }
    return map;
  }

  public static <T> Seq<T> seq(List<? extends T> items) {
    return JavaConverters.asScalaBuffer(List.<T>copyOf(items)).toList();
  }
}
