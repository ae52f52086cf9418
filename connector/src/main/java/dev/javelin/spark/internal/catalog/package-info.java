/** Finding tables by path and by name. */
@NullMarked
package dev.javelin.spark.internal.catalog;

import org.jspecify.annotations.NullMarked;
