package dev.javelin.format.table;

import dev.javelin.format.internal.arrow.StreamInput;
import dev.javelin.format.internal.change.AddressedUpdate;
import dev.javelin.format.internal.change.RowChanges;
import dev.javelin.format.internal.change.UpdateContext;
import dev.javelin.format.internal.change.UpdateMode;
import dev.javelin.format.internal.commit.AppendOnly;
import dev.javelin.format.internal.commit.CommitLabel;
import dev.javelin.format.internal.commit.Committer;
import dev.javelin.format.internal.commit.Rules;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.manifest.TableLog;
import dev.javelin.format.internal.manifest.WriteAheadLog;
import dev.javelin.format.internal.option.Options;
import dev.javelin.format.internal.schema.NamePairing;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.internal.util.RandomId;
import dev.javelin.format.internal.write.Arrival;
import dev.javelin.format.internal.write.SchemaMatcher;
import dev.javelin.format.internal.write.WriteSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.arrow.vector.ipc.ArrowReader;

/** Sets up an update of the rows of one version. Conflicts are judged from that version. */
public final class Update {
  private final TableLog log;
  private final Manifest read;
  private final Map<String, String> options = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  Update(TableLog log, Manifest read) {
    this.log = log;
    this.read = read;
  }

  /**
   * Sets {@code javelin.update_mode} ({@code auto}, {@code rows}, {@code columns} or {@code
   * overlay}), a limit such as {@code max_rows_per_file}, or a label such as {@code txnAppId}.
   * Table properties are the defaults.
   */
  public Update option(String key, String value) {
    List<String> known = new ArrayList<>(WriteSettings.KEYS);
    known.add(UpdateMode.KEY);
    CommitLabel.refuseUnknown(key, value, known);
    options.put(key, value);
    return this;
  }

  /**
   * Commits new values, and returns the new version; with no rows, it commits nothing and returns
   * the old. It does not close the reader.
   *
   * @param rows a {@code _rowaddr} column, in the order that a scan gives it, and whole top-level
   *     columns to assign
   */
  public Snapshot from(ArrowReader rows) {
    CommitLabel label = CommitLabel.from(Options.of(options));
    RowChanges changes = write(rows, RandomId.next());
    Committer committer =
        new Committer(log, read).labelled(label).properties(changes.recordOf("UPDATE"));
    return Snapshot.afterWrite(log, changes.commit(committer, log.store()).orElse(read));
  }

  /** Writes the files, with the job's id in their names, and commits nothing. */
  RowChanges write(ArrowReader rows, String jobId) {
    read.checkWritable();
    WriteAheadLog.checkWritable(log, read);
    AppendOnly.check(read, "update");
    Options given = Options.of(options).withDefaults(read.config());
    StreamInput input = new StreamInput(rows);
    Schema values =
        NamePairing.ANY_CASE.respell(AddressedUpdate.valuesOf(input.schema()), read.schema());
    Schema assigned = SchemaMatcher.forUpdate(read.schema(), values, read.fileVersion());
    Rules.of(read).touching(assigned.fields()).refuseAny(read.schema());
    UpdateContext context =
        new UpdateContext(
            log.io(),
            log.locator(read),
            read,
            assigned,
            UpdateMode.from(given),
            WriteSettings.from(given),
            Arrival.inAnyOrder(),
            jobId);
    return AddressedUpdate.write(context, input);
  }
}
