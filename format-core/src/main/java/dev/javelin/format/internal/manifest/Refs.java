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
import dev.javelin.format.error.VersionNotFoundException;
import dev.javelin.format.internal.util.Crc;
import dev.javelin.format.internal.util.RandomId;
import dev.javelin.format.internal.util.Spelling;
import dev.javelin.format.storage.ObjectStore;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A table's tags and branches: one small JSON file each under {@code _refs}, shared by all its
 * branches. The commit layer's {@code RefChanges} creates and drops them.
 *
 * <p>Those that Javelin writes carry a checksum of the branch and version that they name, under a
 * key that reference Lance ignores. Any writer's tag records the size of its manifest.
 */
public final class Refs {
  /** How the name of a tag that keeps a shallow clone's files starts. */
  public static final String CLONE_TAG = "clone-";

  private static final ObjectMapper JSON = new ObjectMapper();
  private static final String MANIFEST_SIZE = "manifestSize";
  private static final String CREATED = "createdAt";
  private static final String UPDATED = "updatedAt";
  private static final String CLONE = "javelinClone";
  private static final String CHECKSUM = "javelinChecksum";

  /** A kind of ref: where its files are, and their keys for the branch and version named. */
  private record Kind(String word, String folder, String branchKey, String versionKey) {
    /** Null for main, which reference Lance stores by name if that is how it was asked for. */
    @Nullable String branchOf(JsonNode json) {
      String branch = json.path(branchKey).textValue();
      return TableLog.MAIN.equals(branch) ? null : branch;
    }

    long checksum(JsonNode json) {
      String named = json.path(branchKey).asText("") + ":" + json.path(versionKey).asLong();
      byte[] bytes = named.getBytes(StandardCharsets.UTF_8);
      return Integer.toUnsignedLong(Crc.of(bytes, 0, bytes.length));
    }
  }

  private static final Kind TAG = new Kind("tag", RefNames.TAGS, "branch", "version");
  private static final Kind BRANCH =
      new Kind("branch", RefNames.BRANCHES, "parentBranch", "parentVersion");

  /** A name for one version of a branch, or of main if that is null. */
  public record Tag(String name, @Nullable String branch, long version) {}

  /** A line of versions that forked from a version of its parent, or of main if that is null. */
  public record Branch(String name, @Nullable String parent, long parentVersion, Instant created) {}

  /** What else a ref's file says. Only tags have these times, and not those of older writers. */
  public record Stamp(@Nullable Instant created, @Nullable Instant updated, int manifestSize) {}

  private final TableLog log;
  private final ObjectStore store;

  /** The refs of the table that {@code log} is a branch of. */
  public Refs(TableLog log) {
    this.log = log;
    store = log.rootStore();
  }

  /** The file, in a table's folder, that says that the table has this branch. */
  public static String branchFile(String name) {
    return RefNames.path(RefNames.BRANCHES, name);
  }

  /** All tags, by name, as their files have them. */
  public List<Tag> tags() {
    return tagNames().stream().flatMap(name -> findTag(name).stream()).toList();
  }

  /** The locations of shallow clones, by the names of the tags that keep their files. */
  public Map<String, String> clones() {
    Map<String, String> clones = new TreeMap<>();
    for (String name : tagNames()) {
      if (name.startsWith(CLONE_TAG)) {
        read(TAG, name)
            .filter(json -> json.has(CLONE))
            .ifPresent(json -> clones.put(name, json.path(CLONE).asText()));
      }
    }
    return clones;
  }

  /** The names of all tags, damaged ones too. */
  public List<String> tagNames() {
    return RefNames.list(store, RefNames.TAGS);
  }

  /** A tag checked against the manifest that it names, if it exists on this log's branch. */
  public Optional<Tag> findCheckedTagOfBranch(String name) {
    return read(TAG, name)
        .filter(json -> Objects.equals(toTag(name, json).branch(), log.branchName()))
        .map(json -> checkedTag(name, json));
  }

  /** A tag as its file has it, if it exists. */
  public Optional<Tag> findTag(String name) {
    return read(TAG, name).map(json -> toTag(name, json));
  }

  /** A tag checked against the manifest that it names, if it exists. */
  public Optional<Tag> findCheckedTag(String name) {
    return read(TAG, name).map(json -> checkedTag(name, json));
  }

  /** A checked tag that must exist. */
  public Tag tag(String name) {
    return findCheckedTag(RefNames.checkTag(name)).orElseThrow(() -> missing(TAG, name));
  }

  public Stamp stampOf(Tag tag) {
    return stamp(TAG, tag.name());
  }

  public Stamp stampOf(Branch branch) {
    return stamp(BRANCH, branch.name());
  }

  private Stamp stamp(Kind kind, String name) {
    JsonNode json = read(kind, name).orElseGet(JSON::createObjectNode);
    try {
      return new Stamp(time(json, CREATED), time(json, UPDATED), json.path(MANIFEST_SIZE).asInt());
    } catch (DateTimeParseException e) {
      throw damaged(kind, name, "'%s' is no time".formatted(e.getParsedString()), e);
    }
  }

  private static @Nullable Instant time(JsonNode json, String key) {
    return json.hasNonNull(key) ? Instant.parse(json.path(key).asText()) : null;
  }

  /** The full location of a tag's file. */
  public String locationOfTag(String name) {
    return file(TAG, name).location();
  }

  /** The full location of a branch's record. */
  public String locationOfBranch(String name) {
    return file(BRANCH, name).location();
  }

  private static Tag toTag(String name, JsonNode json) {
    return new Tag(name, TAG.branchOf(json), json.path(TAG.versionKey).asLong());
  }

  private Tag checkedTag(String name, JsonNode json) {
    Tag tag = toTag(name, json);
    TableLog branch = Objects.equals(tag.branch(), log.branchName()) ? log : logOf(tag);
    OptionalLong size = branch.manifestSize(tag.version());
    if (size.isEmpty()) {
      throw damaged(
          TAG, name, "it names version " + tag.version() + ", which does not exist", null);
    }
    long recorded = json.path(MANIFEST_SIZE).asLong();
    if (recorded > 0 && recorded != size.getAsLong()) {
      throw damaged(
          TAG,
          name,
          "it was made for a manifest of %s bytes, but that of its version %s has %s"
              .formatted(recorded, tag.version(), size.getAsLong()),
          null);
    }
    return tag;
  }

  /** The branch that a tag lies on, which its version must be read from. */
  public TableLog logOf(Tag tag) {
    return log.branch(tag.branch());
  }

  /** All branches but main, by name. */
  public List<Branch> branches() {
    return branchNames().stream().flatMap(name -> findBranch(name).stream()).toList();
  }

  /** The names of all branches but main, damaged ones too. */
  public List<String> branchNames() {
    return RefNames.list(store, RefNames.BRANCHES);
  }

  /** A branch, if it exists. */
  public Optional<Branch> findBranch(String name) {
    return read(BRANCH, name)
        .map(
            json ->
                new Branch(
                    name,
                    BRANCH.branchOf(json),
                    json.path(BRANCH.versionKey).asLong(),
                    Instant.ofEpochMilli(json.path("createAt").asLong() * 1000)));
  }

  /** A branch that must exist. */
  public Branch branch(String name) {
    return findBranch(RefNames.checkBranch(name)).orElseThrow(() -> missing(BRANCH, name));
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
      throw taken(BRANCH, name);
    }
  }

  /** Records a tag on a version of this log's branch, unless the name is taken. */
  public void addTag(String name, long version, @Nullable String clone) {
    if (findTag(RefNames.checkTag(name)).isPresent()) {
      throw taken(TAG, name);
    }
    String now = Instant.now().toString();
    ObjectNode json = JSON.createObjectNode().put(CREATED, now).put(UPDATED, now);
    add(TAG, name, version, clone == null ? json : json.put(CLONE, clone));
  }

  /** Records a branch that forks from a version of this log's branch, unless the name is taken. */
  public void addBranch(String name, long version) {
    String parent = log.branchName();
    ObjectNode json = JSON.createObjectNode();
    // Reference Lance tells ancestry from this list of every fork on the way from main.
    ArrayNode forks = json.putObject("identifier").putArray("version_mapping");
    if (parent != null) {
      read(BRANCH, parent)
          .ifPresent(above -> above.at("/identifier/version_mapping").forEach(forks::add));
    }
    forks.addArray().add(version).add(RandomId.next());
    add(BRANCH, name, version, json.put("createAt", Instant.now().getEpochSecond()));
  }

  /** Removes a tag's file, which must exist but may be damaged. */
  public void removeTag(String name) {
    String path = file(TAG, RefNames.checkTag(name)).path();
    if (store.stat(path).isEmpty()) {
      throw missing(TAG, name);
    }
    store.delete(path);
  }

  /** Removes a branch's record, but not its files. */
  public void removeBranch(String name) {
    store.delete(RefNames.path(RefNames.BRANCHES, RefNames.checkBranch(name)));
  }

  private long manifestSize(long version) {
    return log.manifestSize(version)
        .orElseThrow(
            () ->
                new VersionNotFoundException(log.location() + " has no version " + version + "."));
  }

  private void add(Kind kind, String name, long version, ObjectNode json) {
    json.put(kind.branchKey, log.branchName()).put(kind.versionKey, version);
    json.put(MANIFEST_SIZE, manifestSize(version)).put(CHECKSUM, kind.checksum(json));
    byte[] bytes = json.toPrettyString().getBytes(StandardCharsets.UTF_8);
    String path = file(kind, name).path();
    boolean added;
    try {
      added = put(path, bytes);
    } catch (StorageException e) {
      throw new CommitUnknownException(
          "Cannot tell whether %s '%s' of %s was created: %s Check before you create it again."
              .formatted(kind.word, name, store.location(), e.getMessage()),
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

  private StoredFile file(Kind kind, String name) {
    return new StoredFile(store, RefNames.path(kind.folder, name));
  }

  private Optional<JsonNode> read(Kind kind, String name) {
    try {
      JsonNode json = JSON.readTree(file(kind, name).readAll());
      if (!json.path(kind.versionKey).isIntegralNumber()) {
        throw damaged(kind, name, "it names no version", null);
      }
      if (json.has(CHECKSUM) && json.path(CHECKSUM).asLong() != kind.checksum(json)) {
        throw damaged(kind, name, "its checksum does not match", null);
      }
      return Optional.of(json);
    } catch (MissingFileException e) {
      return Optional.empty();
    } catch (IOException e) {
      throw damaged(kind, name, "it is not JSON", e);
    }
  }

  private CorruptDataException damaged(
      Kind kind, String name, String problem, @Nullable Throwable cause) {
    return new CorruptDataException(
        "%s is damaged: %s. Put back a copy, or drop the %s '%s' and create it again."
            .formatted(file(kind, name).location(), problem, kind.word, name),
        cause,
        file(kind, name).location(),
        null);
  }

  private TableNotFoundException missing(Kind kind, String name) {
    return new VersionNotFoundException(
        "%s has no %s '%s'.%s"
            .formatted(
                store.location(),
                kind.word,
                name,
                Spelling.suggestion(name, RefNames.list(store, kind.folder))));
  }

  private InvalidInputException taken(Kind kind, String name) {
    return new InvalidInputException(
        "%s already has a %s '%s'. Drop it first, or choose another name."
            .formatted(store.location(), kind.word, name));
  }
}
