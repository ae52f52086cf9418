package dev.javelin.format.internal.encoding;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.javelin.format.error.CorruptDataException;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class FsstTest {
  private static final int[] MAX_LENGTHS = {1, 9, 70, 4100, 40_000};

  /** Empty values, values over several lanes, and bytes that training never saw, separator too. */
  @Property(tries = 150, seed = "1")
  void everyValueDecodesAloneToItself(@ForAll long seed) {
    Random random = new Random(seed);
    int maxLength = MAX_LENGTHS[random.nextInt(MAX_LENGTHS.length)];
    int count = 2 + random.nextInt(Math.min(20_000, 200_000 / maxLength));
    int alphabet = 1 << random.nextInt(9);
    int[] offsets = new int[count + 1];
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    for (int value = 0; value < count; value++) {
      for (int left = value == 0 ? maxLength : random.nextInt(maxLength + 1); left > 0; left--) {
        boolean stranger = value > count / 2 && random.nextInt(20) == 0;
        text.write(stranger ? 255 - random.nextInt(3) : random.nextInt(alphabet));
      }
      offsets[value + 1] = text.size();
    }
    byte[] in = text.toByteArray();
    FsstTrainer trainer = new FsstTrainer();
    trainer.train(in, offsets, 0, count / 2);
    ByteSink codes = new ByteSink();
    codes.putInt(7);
    int[] ends = new int[count];

    trainer.encoder().encode(in, offsets, 1, count - 1, codes, ends);

    FsstDecoder decoder = new FsstDecoder(trainer.encoder().table());
    byte[] out = new byte[in.length + FsstDecoder.MAX_EXPANSION];
    int[] decodedEnds = offsets.clone();
    for (int value = 1; value < count; value++) {
      decodedEnds[value + 1] =
          decoder.decode(codes.array(), ends[value - 1], ends[value], out, offsets[value]);
    }
    assertThat(Arrays.mismatch(decodedEnds, offsets)).isEqualTo(-1);
    assertThat(Arrays.mismatch(out, offsets[1], in.length, in, offsets[1], in.length))
        .isEqualTo(-1);
    assertThat(ends[count - 1]).isEqualTo(codes.size());
  }

  @Test
  void aValueThatEndsInsideAnEscapeIsRefused() {
    FsstDecoder decoder = new FsstDecoder(new FsstTrainer().encoder().table());
    byte[] codes = {-1, 'a', -1, 'b'};

    assertThatThrownBy(() -> decoder.decode(codes, 0, 3, new byte[32], 0))
        .isInstanceOf(CorruptDataException.class)
        .hasMessageContaining("inside an escape");
  }
}
