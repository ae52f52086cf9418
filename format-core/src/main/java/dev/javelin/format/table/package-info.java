/** Lance tables, with Arrow in and out. Public API. */
@NullMarked
package dev.javelin.format.table;

import org.jspecify.annotations.NullMarked;
