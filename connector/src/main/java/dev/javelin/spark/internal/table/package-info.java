/** Lance tables as Spark sees them. */
@NullMarked
package dev.javelin.spark.internal.table;

import org.jspecify.annotations.NullMarked;
