/** Spark's types and rows as Lance's fields and columns. */
@NullMarked
package dev.javelin.spark.internal.convert;

import org.jspecify.annotations.NullMarked;
