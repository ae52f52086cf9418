/** Large values kept outside pages. */
@NullMarked
package dev.javelin.format.internal.blob;

import org.jspecify.annotations.NullMarked;
