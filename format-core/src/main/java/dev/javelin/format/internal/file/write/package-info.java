/** Writes data files: buffering within limits, the container, and the pages of every version. */
@NullMarked
package dev.javelin.format.internal.file.write;

import org.jspecify.annotations.NullMarked;
