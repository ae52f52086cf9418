/** The check of every file that a version needs. */
@NullMarked
package dev.javelin.format.internal.maintenance.verify;

import org.jspecify.annotations.NullMarked;
