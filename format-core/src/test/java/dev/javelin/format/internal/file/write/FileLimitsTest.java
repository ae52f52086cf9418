package dev.javelin.format.internal.file.write;

import static org.assertj.core.api.Assertions.assertThat;

import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Kind;
import dev.javelin.format.internal.schema.LogicalType;
import dev.javelin.format.internal.schema.Schema;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FileLimitsTest {
  @ParameterizedTest
  @CsvSource({"1,4096,32", "1,64,16", "1,1,4", "2048,4096,128", "2048,512,64", "2048,256,32"})
  void aWritersDefaultMemoryFollowsTheColumnsAndTheHeap(int columns, long heapMib, long mib) {
    Schema schema =
        new Schema(
            IntStream.range(0, columns)
                .mapToObj(i -> Field.of("c" + i, LogicalType.of(Kind.INT64)))
                .toList());

    assertThat(FileLimits.ONE_FILE.memoryBytes(schema, heapMib << 20)).isEqualTo(mib << 20);
    assertThat(new FileLimits(1, 1, 7).memoryBytes(schema, heapMib << 20)).isEqualTo(7);
  }
}
