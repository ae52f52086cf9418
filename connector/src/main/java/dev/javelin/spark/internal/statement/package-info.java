/** The SQL statements that Spark lacks: their forms, and the work that they stand for. */
@NullMarked
package dev.javelin.spark.internal.statement;

import org.jspecify.annotations.NullMarked;
