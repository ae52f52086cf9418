package dev.javelin.it.storage;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** A child JVM whose output goes to a file. Closing it ends it and all that it started. */
record Jvm(Process process, Path log) implements AutoCloseable {
  /** These JVMs are short-lived, and starting fast saves more than running fast. */
  static final List<String> QUICK_START = List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC");

  static Jvm start(
      Path log, String classPath, Map<String, String> environment, String... mainAndArguments)
      throws IOException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
        .filter(flag -> flag.startsWith("--add-") || flag.startsWith("-Dio.netty"))
        .forEach(command::add);
    command.addAll(QUICK_START);
    command.addAll(List.of("-Xmx1g", "-cp", classPath));
    command.addAll(List.of(mainAndArguments));
    ProcessBuilder builder = new ProcessBuilder(command);
    builder.environment().putAll(environment);
    return new Jvm(builder.redirectErrorStream(true).redirectOutput(log.toFile()).start(), log);
  }

  /** Waits for it to succeed, and gives its output. */
  List<String> finish() throws IOException, InterruptedException {
    boolean ended = process.waitFor(15, TimeUnit.MINUTES);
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
