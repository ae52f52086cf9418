/** Columns in, uncommitted fragments out. */
@NullMarked
package dev.javelin.format.internal.write;

import org.jspecify.annotations.NullMarked;
