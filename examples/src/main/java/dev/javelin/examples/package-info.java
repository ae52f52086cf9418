/** Short programs that use only Javelin's public API. */
@NullMarked
package dev.javelin.examples;

import org.jspecify.annotations.NullMarked;
