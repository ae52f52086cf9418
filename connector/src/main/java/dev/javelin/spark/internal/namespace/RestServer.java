package dev.javelin.spark.internal.namespace;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.javelin.format.error.CommitUnknownException;
import dev.javelin.format.error.InvalidOptionException;
import dev.javelin.format.error.StorageException;
import dev.javelin.format.internal.option.Options;
import dev.javelin.spark.internal.namespace.RestRefusal.Kind;
import java.io.IOException;
import java.io.Serializable;
import java.net.ConnectException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpConnectTimeoutException;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpTimeoutException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.SSLHandshakeException;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.network.util.JavaUtils;
import org.jspecify.annotations.Nullable;

/**
 * Requests to a server of Lance's REST protocol. A route is {@code /v1/<object>/<name>/<action>}.
 * Tasks get this too, to renew their credentials.
 */
record RestServer(
    String uri, String delimiter, Map<String, String> headers, long timeoutMillis, int retries)
    implements Serializable {
  private static final String URI_KEY = "uri";
  private static final String DELIMITER = "delimiter";
  private static final String TIMEOUT = "request_timeout";
  private static final String RETRIES = "max_retries";
  static final List<String> KEYS = List.of(URI_KEY, DELIMITER, TIMEOUT, RETRIES);

  static final String TABLE = "table";
  static final String NAMESPACE = "namespace";

  private static final Pattern HEADER = Pattern.compile("(?i)headers?\\.(.*)");
  private static final long FIRST_PAUSE_MILLIS = 200;
  private static final long LONGEST_PAUSE_MILLIS = 30_000;
  private static final ObjectMapper JSON = new ObjectMapper();

  /** It follows no redirect, which would take the headers to another host. */
  private static final class Shared {
    static final HttpClient HTTP =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .connectTimeout(Duration.ofSeconds(10))
            .build();
  }

  static RestServer of(Options options) {
    Map<String, String> headers = new TreeMap<>();
    options
        .asMap()
        .forEach(
            (key, value) -> {
              Matcher header = HEADER.matcher(key);
              if (header.matches()) {
                checkHeader(key, header.group(1), value.strip());
                headers.put(header.group(1), value.strip());
              } else if (key.toLowerCase(Locale.ROOT).startsWith("tls.")) {
                throw new InvalidOptionException(
                    key,
                    ("'%s' is not supported. Give certificates to the JVM, as"
                            + " javax.net.ssl.trustStore and javax.net.ssl.keyStore.")
                        .formatted(key));
              }
            });
    String[] timeout = {TIMEOUT};
    return new RestServer(
        checkedUri(options.text(URI_KEY).orElse("").strip()),
        options.text(DELIMITER).filter(text -> !text.isEmpty()).orElse("$"),
        Map.copyOf(headers),
        options.parsed(timeout, "a time such as 30s or 500ms", RestServer::millis).orElse(60_000L),
        options.number(0, 100, RETRIES).orElse(4L).intValue());
  }

  /** No error repeats the text, which may hold a password. */
  private static String checkedUri(String text) {
    try {
      URI uri = URI.create(text);
      HttpRequest.newBuilder(uri);
      if (uri.getUserInfo() == null && uri.getQuery() == null && uri.getFragment() == null) {
        return StringUtils.stripEnd(text, "/");
      }
    } catch (IllegalArgumentException expected) {
      // Refused below.
    }
    throw new InvalidOptionException(
        URI_KEY,
        "A rest catalog needs a uri such as https://host:port/prefix, with no user or query. Give"
            + " credentials as headers.*.");
  }

  private static void checkHeader(String key, String name, String value) {
    try {
      HttpRequest.newBuilder().header(name, value);
    } catch (IllegalArgumentException holdsTheValue) {
      throw new InvalidOptionException(
          key,
          "'%s' cannot be sent: HTTP reserves the name, or does not allow one of its characters."
              .formatted(key));
    }
  }

  private static Optional<Long> millis(String text) {
    try {
      return Optional.of(text)
          .filter(time -> !StringUtils.isNumeric(time.strip()))
          .map(time -> JavaUtils.timeStringAsMs(time.replace(" ", "")))
          .filter(millis -> millis > 0);
    } catch (NumberFormatException e) {
      return Optional.empty();
    }
  }

  /** Whether a route can tell these levels apart. Proxies resolve slashes and dots. */
  boolean canName(List<String> name) {
    return name.stream()
        .noneMatch(level -> level.contains(delimiter) || level.matches("(?s)\\s*|\\.\\.?|.*/.*"));
  }

  /** Asks for something, as often as it takes. {@code action} may end in a query. */
  JsonNode read(String object, List<String> name, String action, Map<String, ?> fields)
      throws RestRefusal {
    return call(post(object, name, action, fields), false);
  }

  /**
   * Asks for a change, again only if the server has certainly not begun it.
   *
   * @throws CommitUnknownException if the change may have been made
   */
  JsonNode change(String object, List<String> name, String action, Map<String, ?> fields)
      throws RestRefusal {
    return call(post(object, name, action, fields), true);
  }

  /** The names under {@code field} in all pages of a namespace's listing, sorted. */
  List<String> list(List<String> level, String action, String field) throws RestRefusal {
    Set<String> names = new TreeSet<>();
    Set<String> tokens = new HashSet<>();
    String token = "";
    do {
      String page = token.isEmpty() ? action : action + "?page_token=" + encode(token);
      JsonNode answer = call(route(NAMESPACE, level, page).GET().build(), false);
      answer.path(field).forEach(name -> names.add(name.asText()));
      token = answer.path("page_token").asText("");
      if (!tokens.add(token)) {
        throw new StorageException(this + " repeats a page of a listing, which would never end.");
      }
    } while (!token.isEmpty());
    return List.copyOf(names);
  }

  static Map<String, String> texts(JsonNode object) {
    Map<String, String> texts = new TreeMap<>();
    for (Map.Entry<String, JsonNode> field : object.properties()) {
      if (!field.getValue().isNull()) {
        texts.put(field.getKey(), field.getValue().asText());
      }
    }
    return texts;
  }

  private HttpRequest post(String object, List<String> name, String action, Map<String, ?> fields) {
    ObjectNode body = JSON.valueToTree(fields);
    name.forEach(body.putArray("id")::add);
    return route(object, name, action)
        .setHeader("Content-Type", "application/json")
        .POST(HttpRequest.BodyPublishers.ofString(body.toString()))
        .build();
  }

  private HttpRequest.Builder route(String object, List<String> name, String action) {
    String id = encode(name.isEmpty() ? delimiter : String.join(delimiter, name));
    String query = (action.contains("?") ? "&" : "?") + "delimiter=" + encode(delimiter);
    HttpRequest.Builder request =
        HttpRequest.newBuilder(
            URI.create("%s/v1/%s/%s/%s%s".formatted(uri, object, id, action, query)));
    headers.forEach(request::header);
    return request;
  }

  private static String encode(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }

  private JsonNode call(HttpRequest request, boolean changes) throws RestRefusal {
    String asked = request.method() + " " + request.uri().getPath();
    for (int attempt = 0; ; attempt++) {
      String retryAfter = "";
      try {
        HttpResponse<String> response = send(request);
        JsonNode body = parse(response.body());
        if (response.statusCode() / 100 == 2) {
          if (!changes && !body.isObject()) {
            throw new StorageException(
                "%s answered %s with no JSON object. Check the catalog's uri."
                    .formatted(this, asked));
          }
          return body;
        }
        RestRefusal refusal = refusal(asked, response, body);
        if (changes && refusal.is(Kind.UNAVAILABLE, Kind.FAILED)) {
          throw unknown(refusal.getMessage(), null);
        }
        if (attempt == retries || !refusal.is(Kind.THROTTLED, Kind.UNAVAILABLE)) {
          throw refusal;
        }
        retryAfter = response.headers().firstValue("Retry-After").orElse("");
      } catch (IOException e) {
        String failure = "%s did not answer %s: %s.".formatted(this, asked, e);
        if (changes && !wasNotSent(e)) {
          throw unknown(failure, e);
        }
        if (attempt == retries) {
          throw new StorageException(failure + " Check the catalog's uri and the server.", e);
        }
      }
      pause(pauseMillis(attempt, retryAfter));
    }
  }

  /** The request's own time-out would end with the response's headers. */
  private HttpResponse<String> send(HttpRequest request) throws IOException {
    Future<HttpResponse<String>> response =
        Shared.HTTP.sendAsync(request, HttpResponse.BodyHandlers.ofString());
    try {
      return response.get(timeoutMillis, TimeUnit.MILLISECONDS);
    } catch (TimeoutException e) {
      throw new HttpTimeoutException("%s of %d ms has passed".formatted(TIMEOUT, timeoutMillis));
    } catch (ExecutionException e) {
      throw e.getCause() instanceof IOException failure ? failure : new IOException(e.getCause());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IOException("interrupted", e);
    } finally {
      response.cancel(true);
    }
  }

  private static boolean wasNotSent(IOException failure) {
    return failure instanceof ConnectException
        || failure instanceof HttpConnectTimeoutException
        || failure instanceof SSLHandshakeException;
  }

  private static JsonNode parse(String body) {
    try {
      return JSON.readTree(body);
    } catch (JsonProcessingException mayQuoteCredentials) {
      return MissingNode.getInstance();
    }
  }

  private RestRefusal refusal(String asked, HttpResponse<String> response, JsonNode body) {
    int status = response.statusCode();
    String reason = body.path("error").asText(body.path("message").asText(""));
    for (String value : headers.values()) {
      // A server may quote a token without its scheme. A short value is a word, and no secret.
      String secret = value.substring(value.lastIndexOf(' ') + 1);
      reason = secret.length() < 8 ? reason : reason.replace(secret, "***");
    }
    String said = StringUtils.stripEnd(StringUtils.abbreviate(reason, 1000), ". \n");
    return new RestRefusal(
        Kind.of(body.path("code").asInt(-1), status, body.isObject()),
        "%s answered %s with status %d%s."
            .formatted(this, asked, status, said.isEmpty() ? "" : ": " + said));
  }

  private static CommitUnknownException unknown(
      @Nullable String failure, @Nullable Throwable cause) {
    return new CommitUnknownException(
        failure + " The change may have been made; look before you repeat it.", cause);
  }

  /** How long to wait after an attempt, counted from 0, whose answer may have had that header. */
  static long pauseMillis(int attempt, String retryAfter) {
    long wanted = retryAfter.matches("\\d{1,9}") ? Long.parseLong(retryAfter) * 1000 : 0;
    long most = FIRST_PAUSE_MILLIS << Math.min(attempt, 10);
    long millis = Math.max(wanted, ThreadLocalRandom.current().nextLong(most / 2, most));
    return Math.min(millis, LONGEST_PAUSE_MILLIS);
  }

  private void pause(long millis) {
    try {
      Thread.sleep(millis);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new StorageException("Interrupted while waiting for " + uri + ".", e);
    }
  }

  /** Without the headers, which no plan, log or error may show. */
  @Override
  public String toString() {
    return "The catalog at " + uri;
  }
}
