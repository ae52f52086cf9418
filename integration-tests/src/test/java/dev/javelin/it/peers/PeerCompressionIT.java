package dev.javelin.it.peers;

import static dev.javelin.format.testing.Rows.assertSameRows;
import static dev.javelin.format.testing.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;

import dev.javelin.format.table.LanceTable;
import dev.javelin.format.testing.PageEncodings;
import dev.javelin.format.testing.ReferenceTable;
import dev.javelin.format.testing.Rows;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Every release of Lance reads each way in which the writer compresses unasked. */
class PeerCompressionIT {
  /** More than the longest chunk. */
  private static final int COUNT = 17_000;

  private static final String COLUMNS =
      "sorted int64, price decimal(12,2), cents double, skewed int64, kind string, rare int32,"
          + " seldom string, line string, short_line large_string, text string, tokens list<int32>";

  private static final Rows ROWS = generate(new SplittableRandom(7));

  private Path folder;

  @BeforeEach
  void nameTheTableAsLanceDbDoes(@TempDir Path parent) {
    folder = parent.resolve("t.lance");
  }

  @Test
  void lance7() {
    write("2.2");
    long[] positions = {0, 4095, 4096, 16_383, 16_384, COUNT - 1};

    assertSameRows(ReferenceTable.at(folder).scan(), ROWS);
    assertSameRows(ReferenceTable.at(folder).take(positions), ROWS.take(positions));
    assertSameRows(
        Rows.read(LanceTable.open(folder.toString()).latest().take(positions)::toArrow),
        ROWS.take(positions));
    assertThat(PageEncodings.pages(folder))
        .anyMatch(page -> page.containsAll(List.of("zstd", "byte_stream_split", "dictionary")))
        .anyMatch(page -> page.containsAll(List.of("zstd", "byte_stream_split", "rep")))
        .anyMatch(page -> page.containsAll(List.of("zstd", "flat", "dictionary")))
        .anyMatch(page -> page.containsAll(List.of("zstd", "rle", "def")))
        .anyMatch(page -> page.containsAll(List.of("zstd", "fsst")));
  }

  @Test
  void lance12() {
    try (Peer peer = ScriptPeer.lance12()) {
      assertRewrites(peer, "2.2");
    }
  }

  @Test
  void pylance() {
    try (Peer peer = ScriptPeer.pylance()) {
      assertRewrites(peer, "2.1");
    }
  }

  /** To compact, the peer decodes every value and encodes it in its own way. */
  private void assertRewrites(Peer peer, String version) {
    LanceTable table = write(version);

    peer.optimize(folder);

    assertThat(table.latest().fragmentCount()).isOne();
    assertSameRows(Rows.read(table.latest().scan()::toArrow), ROWS);
  }

  private LanceTable write(String version) {
    LanceTable table = LanceTable.open(folder.toString());
    ROWS.withArrow(
        in ->
            table
                .create()
                .option("file_format_version", version)
                .option("max_rows_per_file", "" + (COUNT - 1))
                .from(in));
    return table;
  }

  private static Rows generate(SplittableRandom random) {
    return Rows.generate(
        COLUMNS,
        COUNT,
        i ->
            row(
                5_000_000_000L + i,
                BigDecimal.valueOf(random.nextInt(1 << 24), 2),
                random.nextInt(1_000_000) / 100.0,
                skewed(random, 600) * 0x9E3779B97F4A7C15L,
                "kind " + skewed(random, 200),
                random.nextInt(50) == 0 ? (Object) random.nextInt(100_000) : null,
                random.nextInt(50) == 0 ? "seldom " + random.nextInt(40) : null,
                i % 9 == 0 ? null : line(i, random),
                "line " + i,
                i % 50 > 0
                    ? null
                    : Stream.generate(() -> line(i, random)).limit(9).collect(Collectors.joining()),
                i % 100 > 0
                    ? i % 2 == 0 ? null : row()
                    : Stream.generate(() -> skewed(random, 50_000)).limit(100).toList()));
  }

  private static String line(int i, SplittableRandom random) {
    return "2024-05-01T10:"
        + i
        + " INFO [worker-"
        + random.nextInt(16)
        + "] com.example.shop."
        + Integer.toString(skewed(random, 50) * 7_654_321, 36)
        + ".Handler - Finished request /api/"
        + Integer.toString(skewed(random, 200) * 1_234_567, 36)
        + " elapsed="
        + skewed(random, 900);
  }

  private static int skewed(SplittableRandom random, int below) {
    return (int) Math.pow(below, random.nextDouble() * random.nextDouble());
  }
}
