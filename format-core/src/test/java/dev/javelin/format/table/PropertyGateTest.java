package dev.javelin.format.table;

import static dev.javelin.format.testing.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.internal.commit.Committer;
import dev.javelin.format.internal.commit.MapChanges;
import dev.javelin.format.internal.commit.UpdateConfig;
import dev.javelin.format.internal.manifest.TableLog;
import dev.javelin.format.storage.LocalStore;
import dev.javelin.format.testing.Rows;
import dev.javelin.format.testing.Schemas;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a table refuses to store among its properties and metadata. */
class PropertyGateTest {
  private static final Rows ROWS = Rows.generate("id int64", 2, i -> row(i));

  @TempDir Path folder;
  private LanceTable table;

  @BeforeEach
  void create() {
    table = LanceTable.open(folder.toString());
    ROWS.withArrow(table.create()::from);
  }

  @ParameterizedTest
  @CsvSource({
    "batch_size, abc",
    "pushDownFilters, maybe",
    "batchsize, 10",
    "primary_key, id",
    "id.lance.compression, zstd",
    "delta.appendOnly, maybe",
    "javelin.generated.id, 1",
    "write.wap.enabled, perhaps",
    "delta.constraints.positive, id > 0",
    "history.expire.min-snapshots-to-keep, 100",
    "gc.enabled, false",
    "secret_access_key, hush",
    "AWS_SESSION_TOKEN, hush",
    "storage.access_key_id, hush",
    "spark.hadoop.fs.s3a.secret.key, hush",
    "azure_storage_master_key, hush",
    "google_service_account_key, hush",
    "hf_token, hush",
    "rest.token, hush",
    "PGPASSWORD, hush",
    "openaiApiKey, hush",
    "source, postgresql://me:hush@db/shop",
    "source, jdbc:mysql://db/shop?user=me&password=hush"
  })
  void aPropertyIsRefusedByEveryWayIn(String key, String value) {
    assertRefused(() -> table.setProperty(key, value), key);
    assertRefused(() -> ROWS.withArrow(table.append().property(key, value)::from), key);
    assertRefused(() -> ROWS.withArrow(table.overwrite().property(key, value)::from), key);
  }

  @ParameterizedTest
  @CsvSource({
    "pad_token, <pad>",
    "sort_key, id",
    "max_tokens, 512",
    "holds_secret, true",
    "delta.appendOnly, false",
    "source, https://example.com:8080/a@b?key=colour",
    "file_format_version, 2.2"
  })
  void whatOnlyLooksWrongIsStored(String key, String value) {
    assertThat(table.setProperty(key, value).properties()).containsEntry(key, value);
  }

  @Test
  void whatWasSettledAtCreationChangesOnlyByAnOverwrite() {
    assertRefused(() -> table.setProperty("file_format_version", "2.1"), "would rewrite");
    assertRefused(() -> table.setProperty("enable_stable_row_ids", "true"), "would rewrite");

    ROWS.withArrow(table.overwrite().property("enable_stable_row_ids", "true")::from);

    assertThat(new TableLog(LocalStore.of(folder)).latest().stableRowIds()).isTrue();
  }

  @Test
  void aKeyKeepsOneSpellingAndOneValue() {
    table.setProperty("MAX_ROWS_PER_FILE", "1");
    table.setProperty("Max_Rows_Per_File", "2");
    ROWS.withArrow(table.append().property("max_rows_per_file", "3")::from);

    assertThat(table.latest().properties()).isEqualTo(Map.of("max_rows_per_file", "3"));
    assertRefused(() -> table.setProperty("max_row_per_file", "4"), "are one option");
    assertRefused(
        () -> ROWS.withArrow(table.append().property("max_row_per_file", "4")::from),
        "are one option");
    assertThat(table.removeProperty("MAX_rows_per_file").properties()).isEmpty();
  }

  @Test
  void whatIsAlreadyStoredCanBeRemoved() {
    Map<String, String> bad = Map.of("batch_size", "abc", "use_statistics", "2", "password", "x");
    TableLog log = new TableLog(LocalStore.of(folder));
    new Committer(log, log.latest()).commit(new UpdateConfig(MapChanges.of(bad)));

    bad.keySet().forEach(table::removeProperty);

    assertThat(table.latest().properties()).isEmpty();
  }

  @Test
  void metadataPassesTheSameGate() {
    Field snappy = text(Map.of("lance-encoding:compression", "snappy"));
    Field secret = text(Map.of("api_key", "hush"));
    Schema noted = new Schema(Schemas.parse("id int64").getFields(), Map.of("hf_token", "hush"));

    assertThatThrownBy(() -> table.alter().addColumn(snappy)).hasMessageContaining("snappy");
    assertRefused(() -> table.alter().addColumn(secret), "api_key");
    assertRefused(() -> table.overwrite().empty(new Schema(List.of(secret))), "api_key");
    assertRefused(
        () -> LanceTable.open(folder.resolve("new").toString()).create().empty(noted), "hf_token");
  }

  private static Field text(Map<String, String> metadata) {
    return new Field("note", new FieldType(true, ArrowType.Utf8.INSTANCE, null, metadata), null);
  }

  private void assertRefused(ThrowingCallable action, String message) {
    List<Long> versions = table.versions();
    assertThatThrownBy(action)
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining(message)
        .hasMessageNotContaining("hush");
    assertThat(table.versions()).isEqualTo(versions);
  }
}
