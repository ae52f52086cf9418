package dev.javelin.spark.internal.options;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class WrongSparkTest {
  @Test
  void eachJarNamesTheRightOne() {
    assertThat(WrongSpark.advice()).isEmpty();
    assertThat(WrongSpark.advice(3, "3.5.1-amzn-0", "2.12.18")).isEmpty();
    assertThat(WrongSpark.advice(4, "4.2.0-preview1", "2.13.17")).isEmpty();
    assertThat(WrongSpark.advice(4, "3.5.7", "2.12.18").orElseThrow())
        .endsWith("Start Spark with javelin-spark-3.5.jar in its place.");
    assertThat(WrongSpark.advice(3, "4.1.2", "2.13.17").orElseThrow())
        .endsWith("Start Spark with javelin-spark.jar in its place.");
    assertThat(WrongSpark.advice(3, "3.5.7", "2.13.8").orElseThrow()).contains("on Scala 2.12");
    assertThat(WrongSpark.advice(3, "3.4.4", "2.12.17").orElseThrow()).contains("or Spark 3.5");
  }
}
