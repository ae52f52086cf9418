/** Small helpers that know nothing of Lance. */
@NullMarked
package dev.javelin.format.internal.util;

import org.jspecify.annotations.NullMarked;
