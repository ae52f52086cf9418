package dev.javelin.spark.internal.search;

import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import dev.javelin.spark.internal.shim.Scala;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.HashPartitioner;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.rdd.ShuffledRDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.RowOrdering;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.expressions.codegen.UnsafeRowWriter;
import org.apache.spark.sql.execution.UnsafeExternalRowSorter;
import org.apache.spark.sql.execution.UnsafeRowSerializer;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.collection.unsafe.sort.PrefixComparators;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;
import scala.reflect.ClassTag;

/**
 * What passes through a search's shuffles: a probe of a shard, its answer, or a left row.
 *
 * @param shard {@link #LEFT_ROW} for a left row, which so sorts after its answers
 * @param probes how many answers a left row waits for
 * @param bytes the probe, the answer, or the left row's query if it has one
 * @param row the columns of a left row
 */
record Message(
    QueryKey key, int shard, int probes, byte @Nullable [] bytes, byte @Nullable [] row) {
  static final int LEFT_ROW = Integer.MAX_VALUE;

  private static final long SORT_PAGE_BYTES = 4 << 20;
  private static final StructType COLUMNS =
      new StructType()
          .add("high", DataTypes.LongType)
          .add("low", DataTypes.LongType)
          .add("shard", DataTypes.IntegerType)
          .add("probes", DataTypes.IntegerType)
          .add("bytes", DataTypes.BinaryType)
          .add("row", DataTypes.BinaryType);

  /**
   * Names a query by its content and not by its place, so a task that runs again, and gets its rows
   * in another order, sends the same messages to the same receivers.
   */
  record QueryKey(long high, long low) {
    /** The sender's number spreads a query that the left side repeats. */
    static QueryKey of(int sender, byte @Nullable [] query) {
      Hasher hasher = Hashing.sha256().newHasher().putInt(sender);
      ByteBuffer hash =
          ByteBuffer.wrap((query == null ? hasher : hasher.putBytes(query)).hash().asBytes());
      return new QueryKey(hash.getLong(), hash.getLong());
    }

    int among(int receivers) {
      return Math.floorMod(low, receivers);
    }
  }

  boolean isLeftRow() {
    return shard == LEFT_ROW;
  }

  Tuple2<Integer, InternalRow> to(int receiver) {
    UnsafeRowWriter writer = new UnsafeRowWriter(COLUMNS.size(), room(bytes) + room(row));
    writer.resetRowWriter();
    writer.write(0, key.high());
    writer.write(1, key.low());
    writer.write(2, shard);
    writer.write(3, probes);
    write(writer, 4, bytes);
    write(writer, 5, row);
    return new Tuple2<>(receiver, writer.getRow());
  }

  static Message from(InternalRow row) {
    return new Message(
        new QueryKey(row.getLong(0), row.getLong(1)),
        row.getInt(2),
        row.getInt(3),
        row.getBinary(4),
        row.getBinary(5));
  }

  /** Delivers messages as Spark SQL does its rows, with no serialization. */
  static JavaRDD<InternalRow> deliver(
      JavaPairRDD<Integer, InternalRow> sent, int receivers, SQLMetric size) {
    ClassTag<InternalRow> rows = sent.vClassTag();
    return new ShuffledRDD<Integer, InternalRow, InternalRow>(
            sent.rdd(), new HashPartitioner(receivers), sent.kClassTag(), rows, rows)
        .setSerializer(new UnsafeRowSerializer(COLUMNS.size(), size))
        .toJavaRDD()
        .map(Tuple2::_2);
  }

  /** By key and then by shard, in Spark's own sorter, which spills. */
  static Iterator<InternalRow> sorted(Iterator<InternalRow> messages) {
    var order = List.of(DataTypes.LongType, DataTypes.LongType, DataTypes.IntegerType);
    try {
      UnsafeExternalRowSorter sorter =
          UnsafeExternalRowSorter.create(
              COLUMNS,
              RowOrdering.createNaturalAscendingOrdering(Scala.seq(order)),
              PrefixComparators.LONG,
              new HighBits(),
              SORT_PAGE_BYTES,
              /* canUseRadixSort= */ false);
      while (messages.hasNext()) {
        sorter.insertRow((UnsafeRow) messages.next());
      }
      return Scala.asJava(sorter.sort());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static int room(byte @Nullable [] value) {
    return value == null ? 0 : value.length + Long.BYTES;
  }

  private static void write(UnsafeRowWriter writer, int field, byte @Nullable [] value) {
    if (value == null) {
      writer.setNullAt(field);
    } else {
      writer.write(field, value);
    }
  }

  private static final class HighBits extends UnsafeExternalRowSorter.PrefixComputer {
    private final Prefix prefix = new Prefix();

    @Override
    public Prefix computePrefix(InternalRow row) {
      prefix.value = row.getLong(0);
      return prefix;
    }
  }
}
