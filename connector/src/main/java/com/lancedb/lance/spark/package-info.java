/**
 * The catalogs and the data source of the official connector's 0.0.x releases, served by Javelin.
 */
@NullMarked
package com.lancedb.lance.spark;

import org.jspecify.annotations.NullMarked;
