/** The removal of old versions, and of the files that nothing needs. */
@NullMarked
package dev.javelin.format.internal.maintenance.cleanup;

import org.jspecify.annotations.NullMarked;
