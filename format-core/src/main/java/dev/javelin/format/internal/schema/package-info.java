/** Fields and types as Lance stores them. */
@NullMarked
package dev.javelin.format.internal.schema;

import org.jspecify.annotations.NullMarked;
