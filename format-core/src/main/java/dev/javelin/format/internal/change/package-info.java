/** Deleting and updating rows, in each update mode. */
@NullMarked
package dev.javelin.format.internal.change;

import org.jspecify.annotations.NullMarked;
