package dev.javelin.format.internal.distance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.javelin.format.testing.Soak;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;

@Soak.Sampled
class KernelsTest {
  private interface Pair {
    float of(float[] a, int aFrom, float[] b, int bFrom, int length);
  }

  private interface Packer {
    VectorPanels of(float[] vectors, int count, int dimension);
  }

  private final Random random = new Random(1);

  @Test
  void plainKernelsAreExactOnSmallIntegers() {
    check(Kernels::squaredDistance, Kernels::dot);
    check(PlainPanels::new);
  }

  @Test
  void simdKernelsAreExactOnSmallIntegers() {
    assumeTrue(ModuleLayer.boot().findModule("jdk.incubator.vector").isPresent());
    // They pay off only under the optimizing compiler, which the soak profile turns on.
    assertThat(Lanes.AVAILABLE)
        .isNotEqualTo(System.getProperty("java.vm.info").contains("emulated-client"));
    check(SimdKernels::squaredDistance, SimdKernels::dot);
    check(SimdPanels::new);
  }

  private void check(Pair squaredDistance, Pair dot) {
    for (int length = 0; length < 100; length++) {
      float[] a = integers(length + 1);
      float[] b = integers(length + 3);
      float squares = 0;
      float products = 0;
      for (int i = 0; i < length; i++) {
        squares += (a[1 + i] - b[2 + i]) * (a[1 + i] - b[2 + i]);
        products += a[1 + i] * b[2 + i];
      }
      assertThat(squaredDistance.of(a, 1, b, 2, length)).isEqualTo(squares);
      assertThat(dot.of(a, 1, b, 2, length)).isEqualTo(products);
    }
  }

  private void check(Packer packer) {
    int[][] shapes = {{1, 1, 1}, {17, 5, 7}, {33, 6, 4}, {259, 19, 6}, {3, 75, 9}};
    for (int[] shape : shapes) {
      int count = shape[0];
      int rowCount = shape[1];
      int dimension = shape[2];
      float[] packed = integers(count * dimension);
      float[] rows = integers((rowCount + 2) * dimension);
      VectorPanels panels = packer.of(packed, count, dimension);
      float[] dots = integers(rowCount * panels.stride());
      int[] nearest = new int[rowCount];

      panels.dots(rows, 2, rowCount, dots);
      panels.nearest(
          Arrays.copyOfRange(rows, 2 * panels.dimension(), rows.length),
          rowCount,
          nearest,
          new float[rowCount]);

      for (int row = 0; row < rowCount; row++) {
        int at = (row + 2) * dimension;
        float least =
            Kernels.squaredDistance(rows, at, packed, nearest[row] * dimension, dimension);
        for (int j = 0; j < count; j++) {
          assertThat(dots[row * panels.stride() + j])
              .isEqualTo(Kernels.dot(rows, at, packed, j * dimension, dimension));
          assertThat(Kernels.squaredDistance(rows, at, packed, j * dimension, dimension))
              .isGreaterThanOrEqualTo(least);
        }
      }
    }
  }

  private float[] integers(int count) {
    float[] values = new float[count];
    for (int i = 0; i < count; i++) {
      values[i] = random.nextInt(-99, 99);
    }
    return values;
  }
}
