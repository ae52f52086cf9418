/** Vector search as a Spark relation. */
@NullMarked
package dev.javelin.spark.internal.search;

import org.jspecify.annotations.NullMarked;
