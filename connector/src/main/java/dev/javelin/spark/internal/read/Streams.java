package dev.javelin.spark.internal.read;

import org.apache.spark.sql.connector.read.streaming.MicroBatchStream;

/** Makes a stream of a scan. Spark builds a scan before it tells that a stream is wanted. */
@FunctionalInterface
public interface Streams {
  Streams NONE =
      (scan, checkpoint) -> {
        throw new UnsupportedOperationException("This scan cannot be streamed.");
      };

  MicroBatchStream open(LanceScan scan, String checkpoint);
}
