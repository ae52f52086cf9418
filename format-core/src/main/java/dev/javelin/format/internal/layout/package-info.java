/** Partitions, clustering, and what a version's bounds tell of its fragments. */
@NullMarked
package dev.javelin.format.internal.layout;

import org.jspecify.annotations.NullMarked;
