/** Compaction: merging, folding, erasing and sorting fragments. */
@NullMarked
package dev.javelin.format.internal.maintenance.optimize;

import org.jspecify.annotations.NullMarked;
