/** The data file container and its pages. */
@NullMarked
package dev.javelin.format.internal.file;

import org.jspecify.annotations.NullMarked;
