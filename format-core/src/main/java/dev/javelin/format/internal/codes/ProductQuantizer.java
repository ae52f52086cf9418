package dev.javelin.format.internal.codes;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.javelin.format.error.UnsupportedFeatureException;
import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.column.FixedListColumn;
import dev.javelin.format.internal.distance.Metric;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Kind;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a vector into sub-vectors, and keeps for each the number of the nearest entry of its own
 * codebook. What is cut is the vector less its partition's centroid, but under dot the vector.
 *
 * <p>With 4 bits, sub-vector 2j is the low half of byte j. A partition's bytes are stored
 * transposed: every row's first byte, then every row's second. The codebooks' tensor claims the
 * shape [entries, dimension] and is laid out [sub-vector][entry][value].
 */
final class ProductQuantizer extends Quantizer {
  private static final long serialVersionUID = 1;

  /** Rows encoded together, so that a codebook is used many times while it is in the cache. */
  private static final int BATCH = 96;

  private final int bits;
  private final int subVectors;
  private final float[] entries;
  private final boolean transposed;
  private transient volatile @Nullable Codebooks codebooks;

  private ProductQuantizer(
      VectorSpace space, int bits, int subVectors, float[] entries, boolean transposed) {
    super(space);
    this.bits = bits;
    this.subVectors = subVectors;
    this.entries = entries;
    this.transposed = transposed;
  }

  static ProductQuantizer of(VectorSpace space, int bits, float[][][] codebooks) {
    Storage.PQ.check(space, bits, codebooks.length);
    float[] entries = new float[space.dimension() << bits];
    int at = 0;
    for (float[][] codebook : codebooks) {
      for (int entry = 0; entry < 1 << bits; entry++) {
        for (float value : codebook[entry]) {
          entries[at++] = space.storable(value);
        }
      }
    }
    return new ProductQuantizer(space, bits, codebooks.length, entries, true);
  }

  static ProductQuantizer read(VectorSpace space, Settings settings, IntFunction<Tensor> buffers) {
    int dimension = settings.number("dimension", space.dimension(), space.dimension());
    int bits = settings.number("nbits", 1, Integer.MAX_VALUE);
    if (bits != 4 && bits != Byte.SIZE) {
      throw new UnsupportedFeatureException(
          "Javelin cannot search PQ codes of %d bits.".formatted(bits));
    }
    if (!settings.get("codebook_tensor").isEmpty()) {
      throw new UnsupportedFeatureException(
          "Javelin cannot search a PQ index of the old form, with its codebook among its settings.");
    }
    int subVectors = settings.number("num_sub_vectors", 1, dimension);
    settings.require(
        dimension % subVectors == 0 && subVectors * bits % Byte.SIZE == 0, "num_sub_vectors");
    float[] entries =
        buffers.apply(settings.number("codebook_position", 1, Integer.MAX_VALUE)).values();
    settings.require(entries.length == (long) dimension << bits, "codebook_position");
    settings.require(settings.get("transposed").isBoolean(), "transposed");
    return new ProductQuantizer(
        space, bits, subVectors, entries, settings.get("transposed").booleanValue());
  }

  /** Copies some values of what is encoded for a vector. */
  static void cut(
      VectorSpace space,
      float[] vector,
      float[] centroid,
      int from,
      int length,
      float[] out,
      int at) {
    if (space.metric() == Metric.DOT) {
      System.arraycopy(vector, from, out, at, length);
    } else {
      for (int i = 0; i < length; i++) {
        out[at + i] = vector[from + i] - centroid[from + i];
      }
    }
  }

  @Override
  public String metadata(ToIntFunction<Tensor> addBuffer) {
    Tensor tensor = new Tensor(space.element(), 1 << bits, space.dimension(), entries);
    ObjectNode json =
        Settings.create()
            .put("codebook_position", addBuffer.applyAsInt(tensor))
            .put("nbits", bits)
            .put("num_sub_vectors", subVectors)
            .put("dimension", space.dimension());
    json.putArray("codebook_tensor");
    return json.put("transposed", transposed).toString();
  }

  @Override
  public Storage storage() {
    return Storage.PQ;
  }

  @Override
  public int bits() {
    return bits;
  }

  @Override
  public int subVectors() {
    return subVectors;
  }

  @Override
  public long retainedBytes() {
    return 4L * Float.BYTES * entries.length;
  }

  @Override
  public List<Field> fields() {
    return List.of(listField("__pq_code", Kind.UINT8, codeBytes()));
  }

  @Override
  void encodeInto(
      FixedListColumn vectors, int[] rows, int count, float[][] centroids, byte[] out, int at) {
    int length = space.dimension() / subVectors;
    int width = codeBytes();
    int batch = Math.min(BATCH, count);
    float[][] read = new float[batch][space.dimension()];
    float[] pieces = new float[batch * length];
    int[] nearest = new int[batch];
    float[] unused = new float[batch];
    for (int first = 0; first < count; first += batch) {
      int size = Math.min(batch, count - first);
      for (int i = 0; i < size; i++) {
        space.read(vectors, rows[first + i], read[i]);
      }
      for (int sub = 0; sub < subVectors; sub++) {
        for (int i = 0; i < size; i++) {
          cut(space, read[i], centroids[first + i], sub * length, length, pieces, i * length);
        }
        codebooks().panels[sub].nearest(pieces, size, nearest, unused);
        int place = at + first * width + sub * bits / Byte.SIZE;
        for (int i = 0; i < size; i++) {
          out[place + i * width] |= (byte) (nearest[i] << (sub * bits % Byte.SIZE));
        }
      }
    }
  }

  @Override
  byte[] pack(byte[] codes, int rows) {
    return relay(codes, rows, codeBytes());
  }

  @Override
  byte[] unpack(byte[] stored, int rows) {
    return relay(stored, codeBytes(), rows);
  }

  @Override
  public Codes load(List<Column> stored, float[] centroid) {
    int rows = stored.get(0).size();
    byte[] codes = unpack(items(stored.get(0)).data(), rows);
    return new ProductCodes(space, rows, codes, codebooks(), centroid);
  }

  private byte[] relay(byte[] codes, int rows, int columns) {
    byte[] out = Arrays.copyOf(codes, rows * columns);
    if (transposed) {
      transpose(codes, 0, rows, columns, out);
    }
    return out;
  }

  private int codeBytes() {
    return subVectors * bits / Byte.SIZE;
  }

  /** Threads that race here each make the same. */
  private Codebooks codebooks() {
    Codebooks made = codebooks;
    if (made == null) {
      made = new Codebooks(entries, bits, subVectors);
      codebooks = made;
    }
    return made;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof ProductQuantizer that
        && space.equals(that.space)
        && bits == that.bits
        && subVectors == that.subVectors
        && transposed == that.transposed
        && Arrays.equals(entries, that.entries);
  }

  @Override
  public int hashCode() {
    return Objects.hash(space, bits, subVectors, Arrays.hashCode(entries));
  }
}
