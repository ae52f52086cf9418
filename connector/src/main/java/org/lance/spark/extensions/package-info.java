/** The session extension of the official connector, served by Javelin. */
@NullMarked
package org.lance.spark.extensions;

import org.jspecify.annotations.NullMarked;
