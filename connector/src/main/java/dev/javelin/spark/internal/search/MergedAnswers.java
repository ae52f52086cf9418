package dev.javelin.spark.internal.search;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.AbstractIterator;
import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.internal.search.Searcher;
import dev.javelin.spark.internal.search.Message.QueryKey;
import dev.javelin.spark.internal.search.SearchTask.Asked;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.jspecify.annotations.Nullable;

/** Gives each left row among sorted messages the merged answers of its query's shards. */
final class MergedAnswers extends AbstractIterator<Asked> {
  private static final int MERGED_AT_ONCE = 16;

  private final Searcher searcher;
  private final Iterator<InternalRow> sorted;
  private final List<byte[]> answers = new ArrayList<>();
  private @Nullable QueryKey key;
  private int lastShard;
  private int shards;

  MergedAnswers(Searcher searcher, Iterator<InternalRow> sorted) {
    this.searcher = searcher;
    this.sorted = sorted;
  }

  @Override
  protected @Nullable Asked computeNext() {
    while (sorted.hasNext()) {
      Message message = Message.from(sorted.next());
      if (!message.key().equals(key)) {
        key = message.key();
        answers.clear();
        lastShard = -1;
        shards = 0;
      }
      if (message.isLeftRow()) {
        return answered(message);
      } else if (message.shard() != lastShard) { // Equal queries each got this answer.
        lastShard = message.shard();
        shards++;
        answers.add(requireNonNull(message.bytes()));
        if (answers.size() == MERGED_AT_ONCE) {
          merge();
        }
      }
    }
    return endOfData();
  }

  private Asked answered(Message row) {
    if (shards < row.probes()) {
      throw new InvalidInputException(
          "The left side of a search gave other queries when Spark ran one of its tasks again."
              + " Run the statement again, or checkpoint that side first.");
    }
    return new Asked(requireNonNull(row.row()), row.bytes(), merge());
  }

  private byte[] merge() {
    if (answers.size() != 1) {
      byte[] merged = searcher.merge(answers);
      answers.clear();
      answers.add(merged);
    }
    return answers.get(0);
  }
}
