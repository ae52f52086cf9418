package dev.javelin.spark.internal.write;

/** A write that may carry {@code txnAppId} and {@code txnVersion}. */
public interface Labelled {
  /** Whether the version that it was planned on has it already, so that it needs no rows. */
  boolean isRepeat();
}
