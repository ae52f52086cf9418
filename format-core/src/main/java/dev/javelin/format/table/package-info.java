/**
 * Lance tables, with Arrow in and out. Public API; start at {@link
 * dev.javelin.format.table.LanceTable}.
 *
 * <p>What reads ({@code Scan}, {@code Take}, {@code Search}, {@code Changes}) is immutable, and
 * each of its methods returns a new object. What writes ({@code Write}, {@code Update}, {@code
 * Alteration}, {@code Optimize}, {@code Cleanup}) is a builder for one thread, and its methods
 * change and return it.
 */
@NullMarked
package dev.javelin.format.table;

import org.jspecify.annotations.NullMarked;
