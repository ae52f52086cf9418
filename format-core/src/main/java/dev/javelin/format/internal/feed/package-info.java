/** Tells which rows commits changed, for the change feed and for streams. */
@NullMarked
package dev.javelin.format.internal.feed;

import org.jspecify.annotations.NullMarked;
