/** What a job hands to an engine: rounds of tasks that travel as bytes. */
@NullMarked
package dev.javelin.format.internal.maintenance.task;

import org.jspecify.annotations.NullMarked;
