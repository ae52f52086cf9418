package dev.javelin.format.internal.index.ivf;

import com.google.common.primitives.Floats;
import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.error.InvalidOptionException;
import dev.javelin.format.internal.codes.Quantizer;
import dev.javelin.format.internal.codes.Storage;
import dev.javelin.format.internal.codes.VectorSpace;
import dev.javelin.format.internal.index.IndexBuilder;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** Trains the model of a new index, in tasks. The same rows and settings give the same model. */
final class IvfTraining {
  private static final long SEED = 0x4A6176656C696EL;

  /** Fewer vectors would give a poor model, and save no time to speak of. */
  private static final int MIN_SAMPLE = 4096;

  /** Some centroids, and how many sampled vectors each is nearest to. */
  private record Clusters(float[][] points, int[] sizes) implements Serializable {}

  private final IvfSettings settings;
  private final VectorSpace space;
  private final SampleRounds sample;

  IvfTraining(IvfSettings settings, IndexBuilder.Rounds rounds) {
    this.settings = settings;
    space = settings.space();
    sample = new SampleRounds(rounds, space);
  }

  /** A model that so many segments of about equal size share. */
  IvfModel train(int segments) {
    long vectors = sample.vectors();
    IvfType type = settings.typeFor(vectors);
    int rowBytes = settings.rowBytes(type);
    int partitions =
        settings.partitions() > 0
            ? settings.partitions()
            : IvfSizes.partitions(vectors / segments, rowBytes, type.hasGraph());
    checkEnough(type, partitions);
    IvfSizes.checkPartition(vectors / segments / partitions, rowBytes);
    float[][] centroids =
        Arrays.stream(centroids(partitions))
            .map(point -> Points.toVector(space, point))
            .toArray(float[][]::new);
    return new IvfModel(
        quantizer(type, centroids),
        Floats.concat(centroids),
        type.hasGraph() ? settings.graph() : null);
  }

  private void checkEnough(IvfType type, int partitions) {
    long vectors = sample.vectors();
    if (vectors == 0) {
      throw new InvalidInputException(
          "A vector index is trained on the column's vectors, and there are none that are finite and not null. Insert rows first.");
    }
    if (vectors < partitions) {
      throw new InvalidOptionException(
          IvfSettings.PARTITIONS,
          "Cannot train %d partitions on %d vectors. Lower num_partitions, or leave it out."
              .formatted(partitions, vectors));
    }
    if (type.storage() == Storage.PQ && vectors < 1L << settings.bits()) {
      throw new InvalidInputException(
          "%s with %d bits is trained on at least %d vectors, and there are %d. Use ivf_flat, or insert more rows."
              .formatted(type, settings.bits(), 1 << settings.bits(), vectors));
    }
  }

  private long sampleFor(int centroids) {
    return Math.min(
        sample.vectors(), Math.max(MIN_SAMPLE, (long) centroids * settings.sampleRate()));
  }

  /** A sample that is too large for one task is first cut into groups of near vectors. */
  private float[][] centroids(int partitions) {
    long wanted = sampleFor(partitions);
    int most = sample.taskVectors();
    boolean fits = wanted <= most || partitions == 1;
    int groups = fits ? partitions : (int) Math.min(partitions, 3 * wanted / (2L * most) + 1);
    KMeans kMeans = new KMeans(settings.maxRounds(), Points.areBits(space), SEED);
    Clusters first = sample.train("Train", wanted, new Clustering(space, kMeans, groups));
    if (groups == partitions) {
      return first.points();
    }
    int[] shares = KMeans.apportion(first.sizes(), partitions);
    List<float[][]> found =
        sample.train(
            "Train the partitions of",
            wanted,
            first.points(),
            new Splitting(space, kMeans, shares));
    List<float[]> all = new ArrayList<>();
    for (int group = 0; group < groups; group++) {
      Collections.addAll(all, found.get(group));
      all.addAll(
          Collections.nCopies(shares[group] - found.get(group).length, first.points()[group]));
    }
    return all.toArray(float[][]::new);
  }

  private Quantizer quantizer(IvfType type, float[][] centroids) {
    String verb = "Train the codes of";
    long wanted = sampleFor(1 << Byte.SIZE);
    return switch (type.storage()) {
      case FLAT -> Quantizer.flat(space);
      case RQ -> Quantizer.rabit(space, settings.bitsOf(type), SEED);
      case SQ -> sample.train(verb, wanted, new Bounds(space));
      case PQ -> sample.train(verb, wanted, new Codebooks(settings, centroids));
    };
  }

  /** A sample of rows can miss all vectors if a few multivectors hold them. Any model is right. */
  private static float[][] orZero(VectorSpace space, float[][] vectors) {
    return vectors.length > 0 ? vectors : new float[1][space.dimension()];
  }

  private record Clustering(VectorSpace space, KMeans kMeans, int count)
      implements SampleRounds.Training<Clusters> {
    @Override
    public Clusters apply(int group, float[][] vectors) {
      float[][] points = Points.of(space, orZero(space, vectors));
      float[][] centroids = kMeans.train(points, count);
      int[] sizes = new int[count];
      Arrays.stream(new Partitioner(centroids).assign(points)).forEach(owner -> sizes[owner]++);
      return new Clusters(centroids, sizes);
    }
  }

  /** Finds each group's share of the centroids. */
  @SuppressWarnings("ArrayRecordComponent")
  private record Splitting(VectorSpace space, KMeans kMeans, int[] shares)
      implements SampleRounds.Training<float[][]> {
    @Override
    public float[][] apply(int group, float[][] vectors) {
      return vectors.length == 0 || shares[group] == 0
          ? new float[0][]
          : kMeans.train(Points.of(space, vectors), shares[group]);
    }
  }

  private record Bounds(VectorSpace space) implements SampleRounds.Training<Quantizer> {
    @Override
    public Quantizer apply(int group, float[][] vectors) {
      return Quantizer.scalar(space, orZero(space, vectors));
    }
  }

  @SuppressWarnings("ArrayRecordComponent")
  private record Codebooks(IvfSettings settings, float[][] centroids)
      implements SampleRounds.Training<Quantizer> {
    @Override
    public Quantizer apply(int group, float[][] sampled) {
      float[][] vectors = orZero(settings.space(), sampled);
      float[][] centroidOfEach =
          Arrays.stream(new Partitioner(centroids).assign(vectors))
              .mapToObj(owner -> centroids[owner])
              .toArray(float[][]::new);
      float[][][] codebooks = new float[settings.subVectors()][][];
      for (int sub = 0; sub < codebooks.length; sub++) {
        float[][] pieces =
            Quantizer.productSample(
                settings.space(), codebooks.length, sub, vectors, centroidOfEach);
        codebooks[sub] =
            new KMeans(settings.maxRounds(), false, SEED + sub).train(pieces, 1 << settings.bits());
      }
      return Quantizer.product(settings.space(), settings.bits(), codebooks);
    }
  }
}
