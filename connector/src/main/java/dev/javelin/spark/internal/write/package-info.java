/** Writes: one fragment writer for each task, and one commit. */
@NullMarked
package dev.javelin.spark.internal.write;

import org.jspecify.annotations.NullMarked;
