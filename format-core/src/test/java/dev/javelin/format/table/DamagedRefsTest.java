package dev.javelin.format.table;

import static dev.javelin.format.testing.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.javelin.format.error.CorruptDataException;
import dev.javelin.format.testing.ReferenceTable;
import dev.javelin.format.testing.Rows;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.lance.Ref;

class DamagedRefsTest {
  @TempDir Path folder;
  private LanceTable table;
  private Path tag;

  @BeforeEach
  void create() {
    table = LanceTable.open(folder.toString());
    tag = folder.resolve("_refs/tags/kept.json");
    for (int id = 1; id <= 4; id++) {
      Rows.of("id int64", row(id)).withArrow(table.append()::from);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 6})
  void theReferencesTagWithAnotherDigitIsRefused(int version) throws IOException {
    ReferenceTable.at(folder).change(dataset -> dataset.tags().create("kept", 2));
    assertThat(table.tag("kept").version()).isEqualTo(2);

    setNumber(tag, "version", version);

    assertTagIsRefusedUntilDropped();
  }

  @Test
  void ourTagIsRefusedEvenIfTheOtherManifestIsOfTheSameSize() throws IOException {
    table.createTag("kept", 2);

    setNumber(tag, "version", 3);
    setNumber(tag, "manifestSize", Files.size(manifest(3)));

    assertTagIsRefusedUntilDropped();
  }

  @Test
  void aTruncatedTagCanBeDropped() throws IOException {
    table.createTag("kept", 2);

    Files.writeString(tag, Files.readString(tag).substring(0, 20));

    assertTagIsRefusedUntilDropped();
  }

  @Test
  void theReferenceReadsAndMovesOurTag() {
    table.createTag("kept", 2);
    ReferenceTable reference = ReferenceTable.at(folder);
    assertThat(reference.scanAt(Ref.ofTag("kept")).column("id")).containsExactly(1L, 2L);

    reference.change(dataset -> dataset.tags().update("kept", 3));

    assertThat(table.tag("kept").version()).isEqualTo(3);
  }

  @Test
  void aBranchWithAnotherForkVersionIsReportedAndCanBeDropped() throws IOException {
    table.createBranch("dev", 2);
    Path record = folder.resolve("_refs/branches/dev.json");

    setNumber(record, "parentVersion", 3);

    assertThat(table.latest().verify())
        .extracting(Problem::file)
        .containsExactly(record.toString());
    assertThat(table.cleanup().keepVersions(1).run().retainedBy()).contains("damaged branch dev");
    assertThat(table.versions()).hasSize(4);
    table.dropBranch("dev");
    assertThat(table.cleanup().keepVersions(1).run().oldVersions()).isEqualTo(3);
  }

  private void assertTagIsRefusedUntilDropped() {
    assertThatThrownBy(() -> table.tag("kept"))
        .isInstanceOf(CorruptDataException.class)
        .hasMessageContainingAll(tag.toString(), "drop the tag 'kept'");
    assertThat(table.latest().verify()).extracting(Problem::file).containsExactly(tag.toString());
    assertThat(table.cleanup().keepVersions(1).run().retainedBy()).containsExactly("kept");
    assertThat(table.versions()).hasSize(4);

    table.dropTag("kept");
    table.createTag("kept", 2);
    table.cleanup().keepVersions(1).run();
    assertThat(table.versions()).containsExactly(2L, 4L);
  }

  private Path manifest(long version) {
    return folder.resolve("_versions/" + Long.toUnsignedString(~version) + ".manifest");
  }

  private static void setNumber(Path file, String key, long value) throws IOException {
    String quoted = '"' + key + '"';
    Files.writeString(
        file, Files.readString(file).replaceFirst(quoted + " *: *\\d+", quoted + ":" + value));
  }
}
