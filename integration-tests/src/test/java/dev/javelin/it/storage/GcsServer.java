package dev.javelin.it.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.hash.Hashing;
import com.google.common.primitives.Ints;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.zip.GZIPInputStream;

/**
 * As much of Cloud Storage's JSON API as its Hadoop connector needs for small files in one bucket.
 * It serves one request at a time, and tests an upload's condition as the upload ends.
 */
final class GcsServer implements AutoCloseable {
  static final String TOKEN = "dummytoken";
  private static final ObjectMapper JSON = new ObjectMapper();

  private record Stored(byte[] content, long generation, String time) {}

  private record Upload(String name, String ifGeneration) {}

  private final HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
  private final NavigableMap<String, Stored> objects = new TreeMap<>();
  private final List<Upload> uploads = new ArrayList<>();
  private long generation;

  GcsServer() throws IOException {
    server.createContext("/", this::answer);
    server.start();
  }

  String endpoint() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  @Override
  public void close() {
    server.stop(0);
  }

  private void answer(HttpExchange call) throws IOException {
    try (call) {
      boolean zipped = "gzip".equals(call.getRequestHeaders().getFirst("Content-Encoding"));
      InputStream in = zipped ? new GZIPInputStream(call.getRequestBody()) : call.getRequestBody();
      byte[] body = in.readAllBytes();
      String path = call.getRequestURI().getPath();
      Map<String, String> query = query(call);
      if (path.equals("/token")) {
        send(call, 200, Map.of("access_token", TOKEN, "expires_in", 3600));
      } else if (!("Bearer " + TOKEN).equals(call.getRequestHeaders().getFirst("Authorization"))) {
        fail(call, 403, "forbidden");
      } else if (path.startsWith("/session/")) {
        finish(call, uploads.get(Integer.parseInt(path.substring("/session/".length()))), body);
      } else if (path.startsWith("/upload/")) {
        start(call, query, new String(body, UTF_8));
      } else if (path.contains("/o/")) {
        serve(call, path.substring(path.indexOf("/o/") + "/o/".length()));
      } else if (path.endsWith("/o")) {
        list(call, query.getOrDefault("prefix", ""), query.containsKey("delimiter"));
      } else {
        String time = Instant.EPOCH.toString();
        send(call, 200, Map.of("name", "javelin", "timeCreated", time, "updated", time));
      }
    }
  }

  /** The connector uploads in one request only the empty objects that stand for folders. */
  private void start(HttpExchange call, Map<String, String> query, String body) throws IOException {
    String name = JSON.readTree(body.substring(body.indexOf('{'))).get("name").asText();
    Upload upload = new Upload(name, query.get("ifGenerationMatch"));
    if (query.get("uploadType").equals("resumable")) {
      call.getResponseHeaders().set("Location", endpoint() + "/session/" + uploads.size());
      uploads.add(upload);
      call.sendResponseHeaders(200, -1);
    } else {
      finish(call, upload, new byte[0]);
    }
  }

  private void finish(HttpExchange call, Upload upload, byte[] content) throws IOException {
    Stored old = objects.get(upload.name);
    String present = old == null ? "0" : String.valueOf(old.generation);
    if (upload.ifGeneration != null && !upload.ifGeneration.equals(present)) {
      fail(call, 412, "conditionNotMet");
    } else {
      objects.put(upload.name, new Stored(content, ++generation, Instant.now().toString()));
      send(call, 200, describe(upload.name));
    }
  }

  private void serve(HttpExchange call, String name) throws IOException {
    if (!objects.containsKey(name)) {
      fail(call, 404, "notFound");
    } else if (call.getRequestMethod().equals("DELETE")) {
      objects.remove(name);
      call.sendResponseHeaders(204, -1);
    } else if (call.getRequestURI().getPath().startsWith("/download/")) {
      byte[] all = objects.get(name).content;
      String[] range = call.getRequestHeaders().getFirst("Range").split("[=-]");
      int from = Integer.parseInt(range[1]);
      int to = range.length > 2 ? Math.min(all.length, Integer.parseInt(range[2]) + 1) : all.length;
      call.getResponseHeaders()
          .set("Content-Range", "bytes %d-%d/%d".formatted(from, to - 1, all.length));
      call.sendResponseHeaders(206, to - from);
      call.getResponseBody().write(Arrays.copyOfRange(all, from, to));
    } else {
      send(call, 200, describe(name));
    }
  }

  private void list(HttpExchange call, String prefix, boolean byFolder) throws IOException {
    List<Object> items = new ArrayList<>();
    Set<String> folders = new TreeSet<>();
    for (String name : objects.subMap(prefix, prefix + Character.MAX_VALUE).keySet()) {
      int slash = byFolder ? name.indexOf('/', prefix.length()) : -1;
      if (slash >= 0) {
        folders.add(name.substring(0, slash + 1));
      }
      if (slash < 0 || slash == name.length() - 1) {
        items.add(describe(name));
      }
    }
    send(call, 200, Map.of("items", items, "prefixes", folders));
  }

  private Map<String, String> describe(String name) {
    Stored stored = objects.get(name);
    int checksum = Hashing.crc32c().hashBytes(stored.content).asInt();
    return Map.of(
        "crc32c",
        Base64.getEncoder().encodeToString(Ints.toByteArray(checksum)),
        "bucket",
        "javelin",
        "name",
        name,
        "size",
        String.valueOf(stored.content.length),
        "generation",
        String.valueOf(stored.generation),
        "metageneration",
        "1",
        "timeCreated",
        stored.time,
        "updated",
        stored.time);
  }

  private static Map<String, String> query(HttpExchange call) {
    Map<String, String> query = new HashMap<>();
    for (String pair : String.valueOf(call.getRequestURI().getRawQuery()).split("&")) {
      String[] parts = (pair + "=").split("=", -1);
      query.put(parts[0], URLDecoder.decode(parts[1], UTF_8));
    }
    return query;
  }

  private static void fail(HttpExchange call, int status, String reason) throws IOException {
    Object errors = List.of(Map.of("reason", reason));
    send(call, status, Map.of("error", Map.of("code", status, "errors", errors)));
  }

  private static void send(HttpExchange call, int status, Object answer) throws IOException {
    byte[] body = JSON.writeValueAsBytes(answer);
    call.getResponseHeaders().set("Content-Type", "application/json");
    call.getResponseHeaders().set("Connection", "close"); // A kept one waits on delayed ACKs.
    call.sendResponseHeaders(status, body.length);
    call.getResponseBody().write(body);
  }
}
