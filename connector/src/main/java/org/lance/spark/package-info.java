/** The catalogs and the data source of the official connector, served by Javelin. */
@NullMarked
package org.lance.spark;

import org.jspecify.annotations.NullMarked;
