/** The options of reads and writes. */
@NullMarked
package dev.javelin.spark.internal.options;

import org.jspecify.annotations.NullMarked;
