/** Builds, refreshes and remaps btrees and bitmaps, by an external sort. */
@NullMarked
package dev.javelin.format.internal.maintenance.indexing;

import org.jspecify.annotations.NullMarked;
