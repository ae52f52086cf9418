package dev.javelin.format.internal.layout;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.manifest.WriteAheadLog;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Schema;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.IntPredicate;

/**
 * The stored forms of a {@link PartitionSpec} and a {@link ClusterKey}. A term that cannot be
 * followed is left out.
 */
final class StoredSpecs {
  private static final ObjectMapper JSON = new ObjectMapper();

  private StoredSpecs() {}

  static String format(PartitionSpec spec) {
    ArrayNode terms = JSON.createArrayNode();
    for (PartitionField field : spec.fields()) {
      ObjectNode term = terms.addObject().put("id", field.source().id());
      field.path().forEach(term.putArray("path")::add);
      term.put("transform", field.transform().toString()).put("parameter", field.parameter());
    }
    return terms.toString();
  }

  static PartitionSpec parse(String stored, Manifest version) {
    Schema table = version.schema();
    JsonNode terms;
    try {
      terms = JSON.readTree(stored);
    } catch (JsonProcessingException e) {
      return new PartitionSpec(List.of(), false);
    }
    List<PartitionField> fields = new ArrayList<>();
    for (JsonNode term : terms) {
      Optional<Field> source =
          sourceOf(term, table, id -> version.bounds().partitionAnyFile(version, id));
      add(table, source, term.path("transform").asText(), term.path("parameter").asInt(), fields);
    }
    return new PartitionSpec(fields, terms.isArray() && fields.size() == terms.size());
  }

  static String format(ClusterKey key) {
    ArrayNode terms = JSON.createArrayNode();
    for (ClusterKey.Part part : key.parts()) {
      part.path().forEach(terms.addObject().put("id", part.fieldId()).putArray("path")::add);
    }
    return terms.toString();
  }

  static ClusterKey parseClusterKey(String stored, Manifest version) {
    Schema table = version.schema();
    List<ClusterKey.Part> parts = new ArrayList<>();
    try {
      JsonNode terms = JSON.readTree(stored);
      for (JsonNode term : terms) {
        sourceOf(term, table, id -> clusterAnyFile(terms, version))
            .flatMap(field -> ClusterKey.fitting(table, field))
            .filter(part -> !parts.contains(part))
            .ifPresent(parts::add);
      }
    } catch (JsonProcessingException e) {
      return ClusterKey.NONE;
    }
    return new ClusterKey(parts);
  }

  private static boolean clusterAnyFile(JsonNode terms, Manifest version) {
    String mark =
        OrderMark.ofClustering(terms.findValues("id").stream().map(JsonNode::asInt).toList());
    return version.dataFiles().anyMatch(file -> file.path().contains(mark));
  }

  private static Optional<Field> sourceOf(JsonNode term, Schema table, IntPredicate keptId) {
    List<String> path = new ArrayList<>();
    term.path("path").forEach(name -> path.add(name.asText()));
    return atPath(table, path)
        .or(() -> table.byId(term.path("id").asInt(-1)).filter(field -> keptId.test(field.id())));
  }

  static PartitionSpec ofSharding(Manifest version) {
    List<PartitionField> fields = new ArrayList<>();
    var terms =
        WriteAheadLog.shardingOf(version).stream()
            .filter(term -> !term.getTransform().equals("unsharded"))
            .toList();
    for (var term : terms) {
      Optional<Field> source =
          term.getSourceIdsCount() == 1
              ? version.schema().byId(term.getSourceIds(0))
              : Optional.empty();
      String buckets = term.getParametersOrDefault("num_buckets", "").strip();
      add(
          version.schema(),
          source,
          term.getTransform(),
          buckets.matches("\\d{1,9}") ? Integer.parseInt(buckets) : 0,
          fields);
    }
    return new PartitionSpec(fields, fields.size() == terms.size());
  }

  static Optional<Field> atPath(Schema table, List<String> path) {
    Optional<Field> found =
        path.isEmpty() ? Optional.empty() : Schema.find(table.fields(), path.get(0));
    for (String name : path.stream().skip(1).toList()) {
      found = found.flatMap(parent -> Schema.find(parent.children(), name));
    }
    return found;
  }

  static Optional<PartitionField> fitting(
      Schema table, Field source, Transform transform, int parameter) {
    try {
      return Optional.of(PartitionField.of(table, source, transform, parameter));
    } catch (InvalidInputException e) {
      return Optional.empty();
    }
  }

  private static void add(
      Schema table,
      Optional<Field> source,
      String transform,
      int parameter,
      List<PartitionField> fields) {
    source
        .flatMap(
            field ->
                Transform.named(transform)
                    .flatMap(known -> fitting(table, field, known, parameter)))
        .ifPresent(fields::add);
  }
}
