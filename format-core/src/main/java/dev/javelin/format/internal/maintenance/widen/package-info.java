/** The job that gives columns wider types. */
@NullMarked
package dev.javelin.format.internal.maintenance.widen;

import org.jspecify.annotations.NullMarked;
