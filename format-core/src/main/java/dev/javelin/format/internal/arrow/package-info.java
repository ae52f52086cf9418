/** Conversion between Arrow and our schemas and columns. */
@NullMarked
package dev.javelin.format.internal.arrow;

import org.jspecify.annotations.NullMarked;
