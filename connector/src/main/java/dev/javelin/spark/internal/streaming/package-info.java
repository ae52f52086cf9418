/** The Structured Streaming source and sink. */
@NullMarked
package dev.javelin.spark.internal.streaming;

import org.jspecify.annotations.NullMarked;
