package dev.javelin.format.internal.manifest;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.javelin.format.error.CommitUnknownException;
import dev.javelin.format.error.CorruptDataException;
import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.error.MissingFileException;
import dev.javelin.format.error.StorageException;
import dev.javelin.format.error.TableNotFoundException;
import dev.javelin.format.internal.util.Spelling;
import dev.javelin.format.storage.ObjectStore;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A table's tags and branches: one small JSON file each under {@code _refs}, shared by all its
 * branches. The commit layer's {@code RefChanges} creates and drops them.
 */
public final class Refs {
  private static final ObjectMapper JSON = new ObjectMapper();

  /** A name for one version of a branch, or of main if that is null. */
  public record Tag(String name, @Nullable String branch, long version) {}

  /** A line of versions that forked from a version of its parent, or of main if that is null. */
  public record Branch(String name, @Nullable String parent, long parentVersion, Instant created) {}

  private final TableLog log;
  private final ObjectStore store;

  /** The refs of the table that {@code log} is a branch of. */
  public Refs(TableLog log) {
    this.log = log;
    store = log.rootStore();
  }

  /** All tags, by name. */
  public List<Tag> tags() {
    return RefNames.list(store, RefNames.TAGS).stream()
        .flatMap(name -> findTag(name).stream())
        .toList();
  }

  /** A tag, if it exists. */
  public Optional<Tag> findTag(String name) {
    return read(RefNames.TAGS, name, "version")
        .map(json -> new Tag(name, json.path("branch").textValue(), json.path("version").asLong()));
  }

  /** A tag that must exist. */
  public Tag tag(String name) {
    return findTag(RefNames.checkTag(name)).orElseThrow(() -> missing("tag", RefNames.TAGS, name));
  }

  /** The branch that a tag lies on, which its version must be read from. */
  public TableLog logOf(Tag tag) {
    return log.branch(tag.branch());
  }

  /** All branches but main, by name. */
  public List<Branch> branches() {
    return RefNames.list(store, RefNames.BRANCHES).stream()
        .flatMap(name -> findBranch(name).stream())
        .toList();
  }

  /** A branch, if it exists. */
  public Optional<Branch> findBranch(String name) {
    return readBranch(name)
        .map(
            json ->
                new Branch(
                    name,
                    json.path("parentBranch").textValue(),
                    json.path("parentVersion").asLong(),
                    Instant.ofEpochMilli(json.path("createAt").asLong() * 1000)));
  }

  /** A branch that must exist. */
  public Branch branch(String name) {
    return findBranch(RefNames.checkBranch(name))
        .orElseThrow(() -> missing("branch", RefNames.BRANCHES, name));
  }

  /** How many forks lie between main and a branch. */
  int depthOf(String branch) {
    Set<String> seen = new HashSet<>();
    String name = branch;
    while (name != null && seen.add(name)) {
      name = findBranch(name).map(Branch::parent).orElse(null);
    }
    return seen.size();
  }

  /** Refuses a name that a new branch cannot have. */
  public void checkNewBranch(String name) {
    if (findBranch(RefNames.checkBranch(name)).isPresent()) {
      throw taken("branch", name);
    }
  }

  /** Records a tag on a version of this log's branch, unless the name is taken. */
  public void addTag(String name, long version) {
    if (findTag(RefNames.checkTag(name)).isPresent()) {
      throw taken("tag", name);
    }
    ObjectNode json = JSON.createObjectNode();
    json.put("branch", log.branchName()).put("version", version);
    add("tag", RefNames.TAGS, name, json.put("manifestSize", manifestSize(version)));
  }

  /** Records a branch that forks from a version of this log's branch, unless the name is taken. */
  public void addBranch(String name, long version) {
    String parent = log.branchName();
    ObjectNode json = JSON.createObjectNode().put("parentBranch", parent);
    // Reference Lance tells ancestry from this list of every fork on the way from main.
    ArrayNode forks = json.putObject("identifier").putArray("version_mapping");
    if (parent != null) {
      readBranch(parent)
          .ifPresent(above -> above.at("/identifier/version_mapping").forEach(forks::add));
    }
    forks.addArray().add(version).add(UUID.randomUUID().toString().replace("-", ""));
    json.put("parentVersion", version).put("createAt", Instant.now().getEpochSecond());
    add("branch", RefNames.BRANCHES, name, json.put("manifestSize", manifestSize(version)));
  }

  /** Removes a tag's file. */
  public void removeTag(String name) {
    store.delete(RefNames.path(RefNames.TAGS, RefNames.checkTag(name)));
  }

  /** Removes a branch's record, but not its files. */
  public void removeBranch(String name) {
    store.delete(RefNames.path(RefNames.BRANCHES, RefNames.checkBranch(name)));
  }

  private long manifestSize(long version) {
    return log.store()
        .stat(log.manifestPath(version))
        .orElseThrow(
            () -> new TableNotFoundException(log.location() + " has no version " + version + "."))
        .size();
  }

  private void add(String kind, String folder, String name, ObjectNode json) {
    byte[] bytes = json.toPrettyString().getBytes(StandardCharsets.UTF_8);
    String path = RefNames.path(folder, name);
    boolean added;
    try {
      added = put(path, bytes);
    } catch (StorageException e) {
      throw new CommitUnknownException(
          "Cannot tell whether %s '%s' of %s was created: %s Check before you create it again."
              .formatted(kind, name, store.location(), e.getMessage()),
          e);
    }
    if (!added) {
      throw taken(kind, name);
    }
  }

  private boolean put(String path, byte[] bytes) {
    boolean added;
    try {
      added = store.putIfAbsent(path, bytes);
    } catch (StorageException lostReply) {
      added = store.putIfAbsent(path, bytes);
    }
    // A store that repeats a request can collide with its own first try.
    return added || Arrays.equals(store.read(path), bytes);
  }

  private Optional<JsonNode> readBranch(String name) {
    return read(RefNames.BRANCHES, name, "parentVersion");
  }

  private Optional<JsonNode> read(String folder, String name, String versionKey) {
    StoredFile file = new StoredFile(store, RefNames.path(folder, name));
    try {
      JsonNode json = JSON.readTree(file.readAll());
      if (!json.path(versionKey).isIntegralNumber()) {
        throw new CorruptDataException(file.location() + " is damaged: it names no version.");
      }
      return Optional.of(json);
    } catch (MissingFileException e) {
      return Optional.empty();
    } catch (IOException e) {
      throw new CorruptDataException(file.location() + " is damaged: it is not JSON.", e);
    }
  }

  private TableNotFoundException missing(String kind, String folder, String name) {
    return new TableNotFoundException(
        "%s has no %s '%s'.%s"
            .formatted(
                store.location(),
                kind,
                name,
                Spelling.suggestion(name, RefNames.list(store, folder))));
  }

  private InvalidInputException taken(String kind, String name) {
    return new InvalidInputException(
        "%s already has a %s '%s'. Drop it first, or choose another name."
            .formatted(store.location(), kind, name));
  }
}
