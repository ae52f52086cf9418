package dev.javelin.format.internal.hadoop;

import java.io.IOException;
import java.net.URI;
import java.util.Locale;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.security.UserGroupInformation;

/** One of Hadoop's file systems, as some settings reach it while their credentials change. */
final class Bucket {
  private final URI named;
  private final Configuration engine;
  private final StoreSettings own;
  private final UserGroupInformation user;
  private final FileSystem first;
  private final String identity;

  /** {@code named} is the scheme and the authority, as a user gave them. */
  Bucket(URI named, Configuration engine, StoreSettings own) throws IOException {
    this.named = named;
    this.engine = engine;
    this.own = own;
    user = UserGroupInformation.getCurrentUser();
    first = connect();
    identity = identify();
  }

  /** The client for the next request, which nobody but {@link FileSystems} closes. */
  FileSystem files() throws IOException {
    return expires() ? connect() : first;
  }

  /** Whether a client stops working, with the streams that it has opened. */
  boolean expires() {
    return own.term() != null;
  }

  /** The scheme and the authority by which Hadoop knows it. */
  URI uri() {
    return first.getUri();
  }

  /** The same for every spelling, and another on each server. */
  String identity() {
    return identity;
  }

  private String identify() {
    URI uri = uri();
    String authority = uri.getAuthority() == null ? "" : uri.getAuthority();
    return switch (uri.getScheme().toLowerCase(Locale.ROOT)) {
      case "s3", "s3a" -> "s3://" + server(S3Settings.ENDPOINT) + authority;
      case "abfs", "abfss" ->
          "az://"
              + server(AzureSettings.ENDPOINT)
              + authority.replaceFirst("\\.(dfs|blob)\\.", ".");
      case "gs" -> "gs://" + server(GcsSettings.ENDPOINT) + authority;
      default -> uri.getScheme() + "://" + authority;
    };
  }

  /**
   * The client's own setting counts, since one from Hadoop's cache has those of its first use. A
   * public cloud has one bucket of a name, whichever of its endpoints is asked.
   */
  private String server(String setting) {
    String host =
        first
            .getConf()
            .getTrimmed(setting, "")
            .toLowerCase(Locale.ROOT)
            .replaceAll("^https?://|(:443)?/*$", "");
    return host.matches("|.*\\.(amazonaws|googleapis)\\.com") ? "" : host + "|";
  }

  private FileSystem connect() throws IOException {
    StoreSettings now = Lease.current(own);
    Route route = Route.to(named, engine.get("fs.s3.impl") != null, now);
    return FileSystems.of(route, engine, user, now.term());
  }
}
