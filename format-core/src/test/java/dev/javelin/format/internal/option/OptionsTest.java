package dev.javelin.format.internal.option;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OptionsTest {
  @ParameterizedTest
  @ValueSource(strings = {"1048576", "1m", "1MB", "1 MiB", " 1024k ", "1048576b", "0.0009765625g"})
  void sizesTakeOrdinarySpellings(String size) {
    assertThat(Options.of(Map.of("MAX_Bytes", size)).size(1, "max_bytes")).contains(1L << 20);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "-1", "0", "1 parsec", "99999999999p"})
  void aBadValueIsRefusedWithItsKey(String size) {
    assertThatThrownBy(() -> Options.of(Map.of("max_bytes", size)).size(1, "max_bytes"))
        .hasMessageContaining("'" + size + "' for max_bytes");
  }

  @Test
  void aGivenAliasBeatsADefaultAndTwoAliasesMustAgree() {
    Options options = Options.of(Map.of("old", "1,000")).withDefaults(Map.of("new", "2"));
    assertThat(options.number(0, 5000, "new", "old")).contains(1000L);

    assertThatThrownBy(() -> Options.of(Map.of("old", "1", "new", "2")).number(0, 5, "new", "old"))
        .hasMessageContaining("new and old");
  }

  @Test
  void aNearMissIsRefusedAndAnUnrelatedKeyIsNot() {
    List<String> known = List.of("max_rows_per_file", "tag");

    assertThatThrownBy(() -> Options.of(Map.of("maxRowsPerFile", "1")).refuseNearMisses(known))
        .hasMessageContaining("Did you mean 'max_rows_per_file'?");
    assertThatCode(() -> Options.of(Map.of("path", "/x")).refuseNearMisses(known))
        .doesNotThrowAnyException();
  }
}
