/** Operations, their conflicts, and the one place that writes manifests. */
@NullMarked
package dev.javelin.format.internal.commit;

import org.jspecify.annotations.NullMarked;
