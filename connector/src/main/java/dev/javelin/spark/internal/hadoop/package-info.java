/** Where a table is, and storage through Hadoop's file systems. */
@NullMarked
package dev.javelin.spark.internal.hadoop;

import org.jspecify.annotations.NullMarked;
