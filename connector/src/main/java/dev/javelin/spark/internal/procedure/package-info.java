/** The procedures and table functions of SQL. They parse, call the core and report. */
@NullMarked
package dev.javelin.spark.internal.procedure;

import org.jspecify.annotations.NullMarked;
