/** The session extension of the official connector's 0.0.x releases, served by Javelin. */
@NullMarked
package com.lancedb.lance.spark.extensions;

import org.jspecify.annotations.NullMarked;
