/** Plans and reads the rows of one version. */
@NullMarked
package dev.javelin.format.internal.scan;

import org.jspecify.annotations.NullMarked;
