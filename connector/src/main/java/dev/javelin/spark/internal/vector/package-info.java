/** Columns as Spark's column vectors, without a copy. */
@NullMarked
package dev.javelin.spark.internal.vector;

import org.jspecify.annotations.NullMarked;
