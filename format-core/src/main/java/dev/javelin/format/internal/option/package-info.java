/** Users' options as typed values. */
@NullMarked
package dev.javelin.format.internal.option;

import org.jspecify.annotations.NullMarked;
