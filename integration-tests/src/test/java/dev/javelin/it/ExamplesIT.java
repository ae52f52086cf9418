package dev.javelin.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.javelin.examples.Upserts;
import dev.javelin.examples.WithoutSpark;
import dev.javelin.format.table.LanceTable;
import dev.javelin.format.testing.ReferenceTable;
import dev.javelin.spark.testing.TestSpark;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ExamplesIT {
  @TempDir Path folder;

  @Test
  void upsertsLeaveTheLatestPricesInOneFragmentAndOneVersion() {
    Upserts.run(TestSpark.newSession(), folder);

    Path prices = folder.resolve("prices.lance");
    Map<Object, Long> rowsByPrice =
        ReferenceTable.at(prices).scan().column("price").stream()
            .collect(groupingBy(price -> price, counting()));
    assertThat(rowsByPrice).isEqualTo(Map.of(10L, 500L, 11L, 500L, 12L, 1000L));
    LanceTable table = LanceTable.open(prices.toString());
    assertThat(table.latest().fragmentCount()).isOne();
    assertThat(table.versions()).hasSize(1);
  }

  @Test
  void theCoreAloneReadsTwoVersions() throws IOException {
    ByteArrayOutputStream printed = new ByteArrayOutputStream();

    WithoutSpark.run(folder, new PrintStream(printed, true, UTF_8));

    assertThat(printed.toString(UTF_8).lines())
        .containsExactly("id\tname", "2\tPune", "name", "Oslo");
  }
}
