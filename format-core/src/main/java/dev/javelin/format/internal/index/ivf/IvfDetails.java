package dev.javelin.format.internal.index.ivf;

import com.google.protobuf.InvalidProtocolBufferException;
import dev.javelin.format.internal.codes.Graph;
import dev.javelin.format.internal.codes.Quantizer;
import dev.javelin.format.internal.codes.Storage;
import dev.javelin.format.internal.distance.Metric;
import dev.javelin.format.internal.index.IndexBuilder;
import dev.javelin.format.internal.index.IndexKind;
import dev.javelin.format.internal.proto.VectorIndexProto;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** What the manifest says of a vector index's segment. A search needs none of it. */
final class IvfDetails {
  private static final String URL = "/lance.index.pb.VectorIndexDetails";
  private static final int VERSION = 1;
  static final int RABIT_VERSION = 2;

  /** By their stored numbers. */
  private static final List<Metric> METRICS =
      List.of(Metric.L2, Metric.COSINE, Metric.DOT, Metric.HAMMING);

  static final IndexBuilder.Details UNTRAINED = new IndexBuilder.Details(URL, new byte[0], VERSION);

  private IvfDetails() {}

  static IndexBuilder.Details of(IvfModel model) {
    Quantizer quantizer = model.quantizer();
    VectorIndexProto.Details.Builder details =
        VectorIndexProto.Details.newBuilder().setMetric(METRICS.indexOf(model.metric()));
    switch (quantizer.storage()) {
      case FLAT -> details.setFlat(VectorIndexProto.Details.Flat.getDefaultInstance());
      case SQ -> details.getScalarBuilder().setBits(quantizer.bits());
      case RQ -> details.getRabitBuilder().setBits(quantizer.bits());
      case PQ ->
          details
              .getProductBuilder()
              .setBits(quantizer.bits())
              .setSubVectors(quantizer.subVectors());
    }
    GraphShape graph = model.graph();
    if (graph != null) {
      details
          .getGraphBuilder()
          .setM(graph.m())
          .setEfConstruction(graph.efConstruction())
          .setMaxLevel(Graph.LEVELS);
    }
    int version = quantizer.storage() == Storage.RQ ? RABIT_VERSION : VERSION;
    return new IndexBuilder.Details(URL, details.build().toByteArray(), version);
  }

  /**
   * The type and options that make such an index, but for RQ with the one bit that Javelin builds.
   * Empty if the details do not tell.
   */
  static Optional<IndexKind.Definition> definition(byte[] message) {
    VectorIndexProto.Details details;
    try {
      details = VectorIndexProto.Details.parseFrom(message);
    } catch (InvalidProtocolBufferException e) {
      return Optional.empty();
    }
    Storage storage =
        switch (details.getStorageCase()) {
          case FLAT -> Storage.FLAT;
          case SCALAR -> Storage.SQ;
          case PRODUCT -> Storage.PQ;
          case RABIT -> Storage.RQ;
          case STORAGE_NOT_SET -> null;
        };
    if (storage == null || details.getMetric() < 0 || details.getMetric() >= METRICS.size()) {
      return Optional.empty();
    }
    Map<String, String> options = new TreeMap<>();
    options.put(Metric.KEY, IvfFormat.nameOf(METRICS.get(details.getMetric())));
    put(options, IvfSettings.BITS, details.getProduct().getBits());
    put(options, IvfSettings.SUB_VECTORS, details.getProduct().getSubVectors());
    put(options, IvfSettings.M, details.getGraph().getM());
    put(options, IvfSettings.EF, details.getGraph().getEfConstruction());
    return IvfType.of(storage, details.hasGraph())
        .map(type -> new IndexKind.Definition(type.toString(), options));
  }

  private static void put(Map<String, String> options, String key, int value) {
    if (value > 0) {
      options.put(key, Integer.toString(value));
    }
  }
}
