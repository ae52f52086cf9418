package dev.javelin.format.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.javelin.format.testing.ObjectStoreContract;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LocalStoreTest extends ObjectStoreContract {
  @TempDir Path folder;

  @Override
  protected ObjectStore newStore() {
    return LocalStore.of(folder.resolve("table"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"/x/a%20b", "/x/a%20b/", "file:/x/a%20b", "FILE:///x/y/../a%20b"})
  void aLocationIsAPathAndIsNeverDecoded(String location) {
    assertThat(LocalStore.of(location).location()).isEqualTo("/x/a%20b");
  }

  @Test
  void aRemoteLocationIsRefusedWithoutItsCredentials() {
    assertThatThrownBy(() -> LocalStore.of("s3://key:secret@bucket/t"))
        .hasMessageContaining("s3://")
        .hasMessageNotContaining("secret");
  }

  @Test
  void nothingOutsideTheRootIsListedOrDeleted() throws IOException {
    Path outside = Files.createFile(Files.createDirectory(folder.resolve("other")).resolve("x"));
    Files.createSymbolicLink(
        Files.createDirectory(folder.resolve("table")).resolve("link"), outside.getParent());

    assertThat(newStore().list("")).isEmpty();
    assertThatThrownBy(() -> newStore().delete("../other/x")).hasMessageContaining("outside");
    assertThat(outside).exists();
  }
}
