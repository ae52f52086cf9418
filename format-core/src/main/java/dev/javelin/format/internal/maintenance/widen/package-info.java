/** Changes of the schema that write files: wider types, and new columns with a default. */
@NullMarked
package dev.javelin.format.internal.maintenance.widen;

import org.jspecify.annotations.NullMarked;
