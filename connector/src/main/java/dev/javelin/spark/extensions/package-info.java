/** The class to name in {@code spark.sql.extensions}, where Spark needs one. */
@NullMarked
package dev.javelin.spark.extensions;

import org.jspecify.annotations.NullMarked;
