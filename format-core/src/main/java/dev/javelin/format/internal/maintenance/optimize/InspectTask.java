package dev.javelin.format.internal.maintenance.optimize;

import dev.javelin.format.internal.manifest.DataFile;
import dev.javelin.format.internal.manifest.FileLocator;
import dev.javelin.format.internal.task.Task;
import dev.javelin.format.internal.task.TaskIo;
import dev.javelin.format.storage.ObjectStore;
import java.io.Serializable;
import java.util.List;

/** Learns the whole size of data files, where the manifest does not tell it. */
record InspectTask(FileLocator locator, List<Question> questions)
    implements Task<List<InspectTask.Facts>> {
  record Question(DataFile file, boolean sidecars) implements Serializable {}

  record Facts(String path, long bytes) implements Serializable {}

  @Override
  public List<Facts> run(TaskIo io) {
    return io.overlap(questions, question -> answer(io.store(), question));
  }

  private Facts answer(ObjectStore store, Question question) {
    DataFile file = question.file();
    long sidecars = question.sidecars() ? locator.dataFile(store, file).sidecarBytes() : 0;
    return new Facts(file.path(), locator.sizeOf(store, file) + sidecars);
  }
}
