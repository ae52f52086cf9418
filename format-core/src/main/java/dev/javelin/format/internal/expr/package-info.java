/** Typed row predicates. */
@NullMarked
package dev.javelin.format.internal.expr;

import org.jspecify.annotations.NullMarked;
