/** What a table version consists of, and where versions are kept. */
@NullMarked
package dev.javelin.format.internal.manifest;

import org.jspecify.annotations.NullMarked;
