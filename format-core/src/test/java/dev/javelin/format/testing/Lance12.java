package dev.javelin.format.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.vector.ipc.ArrowFileReader;
import org.apache.arrow.vector.util.ByteArrayReadableSeekableByteChannel;

/** Reference Lance 12 as a command, told to accept overlays. It lies outside the repository. */
public final class Lance12 {
  private static final Path COMMAND =
      Path.of(System.getProperty("javelin.shared", "../../shared"), "oracle", "lance-ref");

  private Lance12() {}

  public static boolean isPresent() {
    return Files.isExecutable(COMMAND);
  }

  /** What a command prints. It must succeed. */
  public static String run(String command, Path table, String... arguments) {
    List<String> line = new ArrayList<>(List.of(COMMAND.toString(), command, table.toString()));
    line.addAll(List.of(arguments));
    return withTemporaryFile(
        errors -> {
          ProcessBuilder builder = new ProcessBuilder(line).redirectError(errors.toFile());
          builder.environment().put("LANCE_ENABLE_UNSTABLE_DATA_OVERLAY_FILES", "1");
          Process process = builder.start();
          byte[] output = process.getInputStream().readAllBytes();
          int status = process.onExit().join().exitValue();
          assertThat(status).as("%s: %s", line, Files.readString(errors)).isZero();
          return new String(output, StandardCharsets.UTF_8).strip();
        });
  }

  /** Takes the arguments of {@code dump}, such as {@code --where} and {@code --columns}. */
  public static Rows scan(Path table, String... arguments) {
    return withTemporaryFile(
        dump -> {
          List<String> all = new ArrayList<>(List.of("--arrow", dump.toString()));
          all.addAll(List.of(arguments));
          run("dump", table, all.toArray(String[]::new));
          var bytes = new ByteArrayReadableSeekableByteChannel(Files.readAllBytes(dump));
          return Rows.read(allocator -> new ArrowFileReader(bytes, allocator));
        });
  }

  public static boolean usesIndex(Path table, String filter) {
    return run("plan", table, "--where", filter).endsWith("index used: true");
  }

  private interface FileUse<T> {
    T apply(Path file) throws IOException;
  }

  private static <T> T withTemporaryFile(FileUse<T> use) {
    try {
      Path file = Files.createTempFile("lance12", null);
      try {
        return use.apply(file);
      } finally {
        Files.delete(file);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
