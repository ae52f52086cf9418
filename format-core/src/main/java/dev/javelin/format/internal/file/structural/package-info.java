/** Reads the page layouts of formats 2.1 and later. */
@NullMarked
package dev.javelin.format.internal.file.structural;

import org.jspecify.annotations.NullMarked;
