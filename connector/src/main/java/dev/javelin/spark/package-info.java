/** The classes that Spark users name: the data source and the catalog. */
@NullMarked
package dev.javelin.spark;

import org.jspecify.annotations.NullMarked;
