package dev.javelin.format.internal.maintenance.optimize;

import dev.javelin.format.internal.file.FileReader;
import dev.javelin.format.internal.file.ReadSettings;
import dev.javelin.format.internal.maintenance.task.Task;
import dev.javelin.format.internal.maintenance.task.TaskKind;
import dev.javelin.format.internal.manifest.DataFile;
import dev.javelin.format.internal.manifest.FileLocator;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.manifest.StoredFile;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.util.Wire;
import dev.javelin.format.storage.FileStatus;
import dev.javelin.format.storage.ObjectStore;
import java.util.List;

/**
 * Learns what a manifest does not say of data files: their whole size, and their replaced fields.
 */
public record InspectTask(FileLocator locator, List<Question> questions) implements Task {
  record Question(DataFile file, boolean footer, boolean sidecars) {}

  /**
   * @param footerIds empty unless the footer was asked for
   */
  record Facts(String path, long bytes, List<Integer> footerIds) {}

  public static InspectTask read(Wire.Reader reader) {
    return new InspectTask(
        FileLocator.fromBytes(reader.getBytes()),
        reader.getList(
            in ->
                new Question(
                    Fragment.fromBytes(in.getBytes()).files().get(0), in.getFlag(), in.getFlag())));
  }

  static List<Facts> result(byte[] bytes) {
    return new Wire.Reader(bytes)
        .getList(in -> new Facts(in.getText(), in.getLong(), in.getList(Wire.Reader::getInt)));
  }

  @Override
  public TaskKind kind() {
    return TaskKind.INSPECT;
  }

  @Override
  public void write(Wire.Writer writer) {
    writer
        .putBytes(locator.toBytes())
        .putList(
            questions,
            (out, question) ->
                out.putBytes(Fragment.of(List.of(question.file()), 0).toBytes())
                    .putFlag(question.footer())
                    .putFlag(question.sidecars()));
  }

  @Override
  public byte[] run(ObjectStore store) {
    return new Wire.Writer()
        .putList(
            questions.stream().map(question -> answer(store, question)).toList(),
            (out, facts) ->
                out.putText(facts.path())
                    .putLong(facts.bytes())
                    .putList(facts.footerIds(), Wire.Writer::putInt))
        .toBytes();
  }

  private Facts answer(ObjectStore store, Question question) {
    DataFile file = question.file();
    StoredFile stored = locator.dataFile(store, file);
    long bytes = file.sizeBytes();
    if (bytes < 0) {
      bytes = stored.store().stat(stored.path()).map(FileStatus::size).orElse(0L);
    }
    List<Integer> ids = List.of();
    if (question.footer()) {
      try (FileReader reader =
          FileReader.open(stored.store(), stored.path(), bytes, ReadSettings.DEFAULT)) {
        ids = reader.schema().flatten().map(Field::id).filter(id -> id >= 0).toList();
      }
    }
    return new Facts(file.path(), bytes + (question.sidecars() ? stored.sidecarBytes() : 0), ids);
  }
}
