/** Codecs for runs of values; no I/O. */
@NullMarked
package dev.javelin.format.internal.encoding;

import org.jspecify.annotations.NullMarked;
