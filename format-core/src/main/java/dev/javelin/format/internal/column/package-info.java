/** Reusable heap columns, the form in which all layers pass values. */
@NullMarked
package dev.javelin.format.internal.column;

import org.jspecify.annotations.NullMarked;
