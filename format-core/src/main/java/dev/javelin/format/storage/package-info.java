/** All I/O: a narrow interface over a table's folder. Public API. */
@NullMarked
package dev.javelin.format.storage;

import org.jspecify.annotations.NullMarked;
