package dev.javelin.spark.internal.namespace;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;

/** Stands before a server on loopback, notes its requests, and answers some in its place. */
final class Gateway implements AutoCloseable {
  /** A status of 0 closes the connection instead. */
  record Answer(int status, String body) {
    static Answer json(int status, String singleQuoted) {
      return new Answer(status, singleQuoted.replace('\'', '"'));
    }
  }

  interface Rule {
    Answer answer(Callable<Answer> server) throws Exception;
  }

  record Request(String route, Headers headers, String body) {}

  private record Case(String part, AtomicInteger left, Rule rule) {}

  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  static {
    System.setProperty("sun.net.httpserver.nodelay", "true");
  }

  final List<Request> requests = new CopyOnWriteArrayList<>();
  private final List<Case> cases = new CopyOnWriteArrayList<>();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final HttpServer front;
  private final int port;

  Gateway(int port) throws IOException {
    this.port = port;
    front = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    front.setExecutor(threads);
    front.createContext("/", this::handle);
    front.start();
  }

  String uri() {
    return "http://127.0.0.1:" + front.getAddress().getPort();
  }

  /** Takes the next requests whose routes hold {@code part}. Later rules go first. */
  void on(String part, int times, Rule rule) {
    cases.add(0, new Case(part, new AtomicInteger(times), rule));
  }

  void on(String part, Rule rule) {
    on(part, Integer.MAX_VALUE, rule);
  }

  long count(String part) {
    return requests.stream().filter(request -> request.route().contains(part)).count();
  }

  private void handle(HttpExchange exchange) throws IOException {
    URI uri = exchange.getRequestURI();
    String route = uri.getPath() + "?" + uri.getQuery();
    byte[] body = exchange.getRequestBody().readAllBytes();
    requests.add(new Request(route, exchange.getRequestHeaders(), new String(body, UTF_8)));
    Callable<Answer> server =
        () -> {
          HttpRequest request =
              HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + uri))
                  .header("Content-Type", "application/json")
                  .method(exchange.getRequestMethod(), HttpRequest.BodyPublishers.ofByteArray(body))
                  .build();
          HttpResponse<String> response = HTTP.send(request, HttpResponse.BodyHandlers.ofString());
          return new Answer(response.statusCode(), response.body());
        };
    Rule rule =
        cases.stream()
            .filter(c -> route.contains(c.part()) && c.left().getAndDecrement() > 0)
            .map(Case::rule)
            .findFirst()
            .orElse(Callable::call);
    try (exchange) {
      Answer answer = rule.answer(server);
      if (answer.status() != 0) {
        byte[] bytes = answer.body().getBytes(UTF_8);
        exchange.sendResponseHeaders(answer.status(), bytes.length == 0 ? -1 : bytes.length);
        exchange.getResponseBody().write(bytes);
      }
    } catch (Exception e) {
      throw new IOException(e);
    }
  }

  @Override
  public void close() {
    front.stop(0);
    threads.shutdownNow();
  }
}
