/**
 * File format 2.0. Unlike later formats it has no repetition or definition levels: every field,
 * lists and structs included, has a column of its own, and a page is a tree of array encodings.
 */
@NullMarked
package dev.javelin.format.internal.file.v20;

import org.jspecify.annotations.NullMarked;
