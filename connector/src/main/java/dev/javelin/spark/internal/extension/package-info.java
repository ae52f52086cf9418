/** What Javelin adds to every Spark session: catalogs, analyzer rules and table functions. */
@NullMarked
package dev.javelin.spark.internal.extension;

import org.jspecify.annotations.NullMarked;
