package dev.javelin.format.internal.index.text;

import dev.javelin.format.internal.column.BinaryColumn;
import dev.javelin.format.internal.column.FixedColumn;
import dev.javelin.format.internal.file.FileVersion;
import dev.javelin.format.internal.index.EntrySource;
import dev.javelin.format.internal.index.Segment;
import dev.javelin.format.internal.manifest.StoredFile;
import dev.javelin.format.internal.task.TaskIo;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.LongUnaryOperator;

/**
 * The partitions that one task adds to a segment. It starts another whenever memory fills, so
 * neither the text nor the vocabulary bounds what it can index.
 */
final class PartitionWrites {

  private final TaskIo io;
  private final String folder;
  private final TextBuilder.Target target;
  private final Map<String, Long> sizes = new TreeMap<>();
  private PartitionBuffer buffer;
  private long number;

  PartitionWrites(TaskIo io, String folder, TextBuilder.Target target, long firstNumber) {
    this.io = io;
    this.folder = folder;
    this.target = target;
    number = firstNumber;
    buffer = new PartitionBuffer(target.layout());
  }

  void index(EntrySource rows) {
    rows.forEachBatch(
        io,
        batch -> {
          for (int row = 0; row < batch.rowCount(); row++) {
            long id = ((FixedColumn) batch.column(1)).getLong(row);
            buffer.addRow(id, (BinaryColumn) batch.column(0), row);
            flushIfFull();
          }
        });
  }

  /** Joins a small partition with its neighbours and the rows that follow. */
  void merge(TextSegment old, long partition, LongUnaryOperator newId) {
    try (PartitionFiles files = old.open(partition, io.uncached())) {
      files.decode(() -> buffer.addKept(files, newId));
    }
    flushIfFull();
  }

  /** Writes a partition again by itself, in memory for its documents and one token's postings. */
  void rewrite(TextSegment old, long partition, LongUnaryOperator newId) {
    try (PartitionFiles files = old.open(partition, io.uncached())) {
      Documents kept = new Documents(files.documents().count());
      int[] places = kept.addKept(files.documents(), newId);
      if (kept.count() < places.length || !files.format().equals(target.layout().format())) {
        files.decode(() -> write(kept, (out, tokens) -> filter(files, places, out, tokens)));
      } else if (kept.count() > 0) {
        writeDocuments(kept);
        copy(old.segment(), partition, PartitionFiles.TOKENS);
        copy(old.segment(), partition, PartitionFiles.POSTINGS);
        number++;
      }
    }
  }

  private static void filter(
      PartitionFiles old, int[] places, PostingWriter out, Dictionary tokens) {
    int[] newRows = new int[old.tokenCount()];
    Occurrences kept = new Occurrences();
    old.forEachRow(
        (row, postings, positions) -> {
          kept.setKept(postings, positions, places);
          newRows[row] = kept.count == 0 ? -1 : out.add(kept);
        });
    old.dictionary()
        .walk(
            (key, length, row) -> {
              if (newRows[row] >= 0) {
                tokens.add(key, 0, length, newRows[row]);
              }
            });
  }

  private void copy(Segment old, long partition, String file) {
    StoredFile source =
        old.locator().indexFile(io.store(), old.metadata(), PartitionFiles.name(partition, file));
    long size = source.copyTo(new StoredFile(io.store(), path(file)));
    sizes.put(PartitionFiles.name(number, file), size);
  }

  private void flushIfFull() {
    if (buffer.memory() >= target.bufferBytes()) {
      write(buffer.documents(), buffer::writeTo);
      buffer = new PartitionBuffer(target.layout());
    }
  }

  private void write(Documents documents, BiConsumer<PostingWriter, Dictionary> content) {
    if (documents.count() == 0) {
      return;
    }
    writeDocuments(documents);
    TextLayout layout = target.layout();
    FileVersion version = target.version();
    try (PostingWriter postings =
            new PostingWriter(
                io.store(), path(PartitionFiles.POSTINGS), version, layout.format(), documents);
        Dictionary tokens =
            new Dictionary(io.store(), path(PartitionFiles.TOKENS), version, layout.tokenRows())) {
      content.accept(postings, tokens);
      sizes.put(PartitionFiles.name(number, PartitionFiles.POSTINGS), postings.finish());
      sizes.put(PartitionFiles.name(number, PartitionFiles.TOKENS), tokens.finish());
    }
    number++;
  }

  private void writeDocuments(Documents documents) {
    sizes.put(
        PartitionFiles.name(number, PartitionFiles.DOCUMENTS),
        documents.write(io.store(), path(PartitionFiles.DOCUMENTS), target.version()));
  }

  private String path(String file) {
    return folder + "/" + PartitionFiles.name(number, file);
  }

  /** Returns the sizes of all its files by name. */
  Map<String, Long> finish() {
    write(buffer.documents(), buffer::writeTo);
    return sizes;
  }
}
