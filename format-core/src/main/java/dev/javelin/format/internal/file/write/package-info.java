/** Writes data files: buffering within limits, the container, and the pages of 2.1 and later. */
@NullMarked
package dev.javelin.format.internal.file.write;

import org.jspecify.annotations.NullMarked;
