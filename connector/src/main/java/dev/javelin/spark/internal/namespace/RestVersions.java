package dev.javelin.spark.internal.namespace;

import static dev.javelin.spark.internal.namespace.RestServer.TABLE;

import com.fasterxml.jackson.databind.JsonNode;
import dev.javelin.format.error.CommitUnknownException;
import dev.javelin.format.error.StorageException;
import dev.javelin.format.error.UnsupportedFeatureException;
import dev.javelin.format.internal.manifest.ManifestNaming;
import dev.javelin.format.internal.manifest.VersionOwner;
import dev.javelin.format.storage.ObjectStore;
import dev.javelin.spark.internal.namespace.RestRefusal.Kind;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** The versions of a table for which a server has set {@code managed_versioning}. */
record RestVersions(RestServer server, List<String> table) implements VersionOwner {
  @Override
  public long latest() {
    try {
      JsonNode answer =
          server.read(
              TABLE,
              table,
              "version/list?descending=true&limit=1",
              Map.of("descending", true, "limit", 1));
      return answer.path("versions").path(0).path("version").asLong();
    } catch (RestRefusal e) {
      if (e.is(Kind.MISSING)) {
        return 0;
      }
      throw e.unexpected();
    }
  }

  /** The server is told of a staged copy, which it moves to the version's own name if it agrees. */
  @Override
  public boolean commit(ObjectStore store, ManifestNaming naming, long version, byte[] manifest) {
    String path = naming.path(version);
    String staged = path + "-" + UUID.randomUUID();
    store.put(staged, manifest);
    // A path within the bucket, or within the local file system.
    String folder = store.location().replaceFirst("^([^/]+://[^/]*)?/?", "");
    Map<String, Object> fields =
        Map.of(
            "version",
            version,
            "manifest_path",
            folder.isEmpty() ? staged : folder + "/" + staged,
            "manifest_size",
            manifest.length,
            "naming_scheme",
            naming.name());
    JsonNode answer;
    try {
      answer = server.change(TABLE, table, "version/create", fields);
    } catch (CommitUnknownException e) {
      // The committer can find out, by looking for the version.
      throw new StorageException(String.valueOf(e.getMessage()), e);
    } catch (RestRefusal e) {
      store.delete(staged);
      if (e.is(Kind.CONFLICT, Kind.EXISTS)) {
        return false;
      }
      throw new UnsupportedFeatureException("Nothing was committed. " + e.getMessage());
    }
    if (!answer.path("version").path("manifest_path").asText("").endsWith(path)) {
      // The version is ours, and readers of the folder need it under its own name.
      store.putIfAbsent(path, manifest);
    }
    return true;
  }

  @Override
  public String toString() {
    return "the catalog at " + server.uri();
  }
}
