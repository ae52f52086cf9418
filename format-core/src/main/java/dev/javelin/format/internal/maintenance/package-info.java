/** Jobs that plan on one version, write files in tasks, and commit the results. */
@NullMarked
package dev.javelin.format.internal.maintenance;

import org.jspecify.annotations.NullMarked;
