/** The exceptions that Javelin throws. Public API. */
@NullMarked
package dev.javelin.format.error;

import org.jspecify.annotations.NullMarked;
