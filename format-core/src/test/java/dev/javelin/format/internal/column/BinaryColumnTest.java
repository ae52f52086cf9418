package dev.javelin.format.internal.column;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BinaryColumnTest {
  @ParameterizedTest
  @ValueSource(ints = {0, 1, 8, 9, 31, 32, 33})
  void flatteningKeepsEveryValue(int longest) {
    Random random = new Random(longest);
    BinaryColumn dictionary = new BinaryColumn();
    for (int length = 0; length <= longest; length++) {
      byte[] value = new byte[length];
      random.nextBytes(value);
      dictionary.appendValue(value);
    }
    int[] keys = random.ints(300, 0, dictionary.size()).toArray();
    BinaryColumn column = new BinaryColumn();
    column.appendKeys(dictionary, keys, 0, keys.length);

    column.flatten();

    assertThat(column.dictionary()).isNull();
    assertThat(column.size()).isEqualTo(keys.length);
    for (int row = 0; row < keys.length; row++) {
      assertThat(column.get(row)).isEqualTo(dictionary.get(keys[row]));
    }
  }
}
