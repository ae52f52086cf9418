/** Minimum, maximum and null counts for row ranges of a data file. */
@NullMarked
package dev.javelin.format.internal.stats;

import org.jspecify.annotations.NullMarked;
