package dev.javelin.format.internal.task;

import dev.javelin.format.storage.ObjectStore;
import java.io.Serializable;

/** How a task reaches a store that may have other settings than its own. */
@FunctionalInterface
public interface OtherStore extends Serializable {
  ObjectStore open(TaskIo io);
}
