/** Deleting and updating rows, and telling which rows a commit changed. */
@NullMarked
package dev.javelin.format.internal.change;

import org.jspecify.annotations.NullMarked;
