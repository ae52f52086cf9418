/** Exact nearest-neighbour search: tasks rank row addresses, and the winners are fetched last. */
@NullMarked
package dev.javelin.format.internal.search;

import org.jspecify.annotations.NullMarked;
