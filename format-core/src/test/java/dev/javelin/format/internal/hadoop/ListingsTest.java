package dev.javelin.format.internal.hadoop;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.util.functional.RemoteIterators;
import org.junit.jupiter.api.Test;

class ListingsTest {
  private static final Path FOLDER = new Path("/t/_versions");

  private static FileStatus file(String name, long millis) {
    return new FileStatus(1, false, 1, 1, millis, new Path(FOLDER, name));
  }

  private static List<String> firstTwo(Iterator<String> names, boolean inOrder) throws IOException {
    var entries =
        RemoteIterators.mappingRemoteIterator(
            RemoteIterators.remoteIteratorFromIterator(names), name -> file(name, 0));
    return Listings.first(entries, FOLDER, 2, inOrder).stream()
        .map(file -> file.getPath().getName())
        .toList();
  }

  @Test
  void aListingStopsEarlyOnlyWhereItIsKnownAndSeenToBeInOrder() throws IOException {
    Iterator<String> sorted = Stream.of("a", "b", "c").iterator();
    assertThat(firstTwo(sorted, true)).containsExactly("a", "b");
    assertThat(sorted).hasNext();
    assertThat(firstTwo(Stream.of("c", "b", "a").iterator(), true)).containsExactly("a", "b");
    assertThat(firstTwo(Stream.of("b", "c", "a").iterator(), false)).containsExactly("a", "b");
  }

  @Test
  void aTimeInWholeSecondsIsNoRevision() {
    assertThat(Listings.revisionOf(file("a", 5000))).isNull();
    assertThat(Listings.revisionOf(file("a", 5001)))
        .isNotNull()
        .isNotEqualTo(Listings.revisionOf(file("a", 5002)));
  }
}
