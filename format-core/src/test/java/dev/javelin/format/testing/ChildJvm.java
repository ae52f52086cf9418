package dev.javelin.format.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** A JVM whose output goes to a file. Closing it ends it and all that it started. */
public record ChildJvm(Process process, Path log) implements AutoCloseable {
  /** These JVMs are short-lived, and starting fast saves more than running fast. */
  public static final List<String> QUICK_START =
      List.of(
          "-XX:TieredStopAtLevel=1",
          "-XX:+UseSerialGC",
          "-XX:+UnlockDiagnosticVMOptions",
          "-XX:-BytecodeVerificationRemote");

  /** Runs a main class of the tests. */
  public static ProcessBuilder command(String heap, Class<?> main, String... arguments) {
    List<String> line = new ArrayList<>(List.of(main.getName()));
    line.addAll(List.of(arguments));
    return command(heap, System.getProperty("java.class.path"), line);
  }

  /** A command whose errors go where its output does. */
  public static ProcessBuilder command(
      String heap, String classPath, List<String> mainAndArguments) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
        .filter(flag -> flag.startsWith("--add-opens") || flag.startsWith("-Dio.netty"))
        .forEach(command::add);
    command.addAll(QUICK_START);
    command.addAll(List.of("-Xmx" + heap, "-cp", classPath));
    command.addAll(mainAndArguments);
    return new ProcessBuilder(command).redirectErrorStream(true);
  }

  public static ChildJvm start(ProcessBuilder command, Path log) throws IOException {
    return new ChildJvm(command.redirectOutput(log.toFile()).start(), log);
  }

  /** Runs a command, which must succeed, and gives its output. */
  public static String run(ProcessBuilder command, Path log)
      throws IOException, InterruptedException {
    try (ChildJvm child = start(command, log)) {
      return String.join("\n", child.finish());
    }
  }

  /** Waits for it to succeed, and gives its output. */
  public List<String> finish() throws IOException, InterruptedException {
    boolean ended = process.waitFor(30, TimeUnit.MINUTES);
    List<String> lines = Files.readAllLines(log, ISO_8859_1);
    assertThat(ended && process.exitValue() == 0)
        .withFailMessage(() -> String.join("\n", lines))
        .isTrue();
    return lines;
  }

  @Override
  public void close() {
    process.descendants().forEach(ProcessHandle::destroyForcibly);
    process.destroyForcibly();
  }
}
