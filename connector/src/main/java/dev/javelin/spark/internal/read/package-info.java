/** Scans: pushdown, planning and tasks. */
@NullMarked
package dev.javelin.spark.internal.read;

import org.jspecify.annotations.NullMarked;
