package dev.javelin.format.internal.commit;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.error.TableExistsException;
import dev.javelin.format.internal.manifest.DataFile;
import dev.javelin.format.internal.manifest.FileLocator;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.manifest.FragmentReuse;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.manifest.ManifestBuilder;
import dev.javelin.format.internal.manifest.RowLineage;
import dev.javelin.format.internal.manifest.TableLog;
import dev.javelin.format.internal.manifest.Transaction;
import dev.javelin.format.internal.manifest.VersionSequence;
import dev.javelin.format.internal.proto.TableProto;
import dev.javelin.format.internal.proto.TransactionProto;
import dev.javelin.format.internal.schema.Field;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** One attempt at a commit: the version being built, and the transaction that describes it. */
public final class Draft {
  private final TableLog log;
  private final @Nullable Manifest read;
  private final @Nullable Manifest base;
  private final CommitFiles files;
  private final TransactionProto.Transaction.Builder transaction =
      TransactionProto.Transaction.newBuilder();
  private final ManifestBuilder manifest;
  private @Nullable FileLocator locator;
  private @Nullable FragmentReuse fragmentReuse;

  Draft(
      TableLog log,
      @Nullable Manifest read,
      @Nullable Manifest base,
      long version,
      CommitFiles files) {
    this.log = log;
    this.read = read;
    this.base = base;
    this.files = files;
    manifest = new ManifestBuilder(base, version);
  }

  TableLog log() {
    return log;
  }

  /** The version on which the operation was planned; null if there was no table. */
  @Nullable Manifest findRead() {
    return read;
  }

  Manifest read() {
    return Objects.requireNonNull(read, "This operation needs the version that it was planned on");
  }

  /** The latest version, which this attempt builds on; null if there is no table. */
  @Nullable Manifest findBase() {
    return base;
  }

  Manifest base() {
    return Objects.requireNonNull(base, "This operation needs an existing table");
  }

  FileLocator locator() {
    if (locator == null) {
      locator = log.locator(base());
    }
    return locator;
  }

  FragmentReuse fragmentReuse() {
    if (fragmentReuse == null) {
      fragmentReuse = FragmentReuse.read(log, base());
    }
    return fragmentReuse;
  }

  ManifestBuilder manifest() {
    return manifest;
  }

  TransactionProto.Transaction.Builder transaction() {
    return transaction;
  }

  CommitFiles files() {
    return files;
  }

  void requireNoTable() {
    if (base != null) {
      throw new TableExistsException(
          "A Lance table already exists at %s. Append to it or overwrite it instead."
              .formatted(log.location()));
    }
  }

  /** Adds fragments of rows that this version creates. */
  void addNewRows(List<Fragment> fragments) {
    for (Fragment fragment : fragments) {
      int rows = fragment.physicalRows();
      if (manifest.stableRowIds()) {
        VersionSequence now = VersionSequence.uniform(manifest.version(), rows);
        add(fragment.withRowIds(manifest.takeRowIds(rows)).withCreatedAt(now).withUpdatedAt(now));
      } else {
        add(fragment);
      }
    }
  }

  /** Adds a fragment under a new id, unless it has no rows. */
  void add(Fragment fragment) {
    if (fragment.physicalRows() > 0) {
      manifest.put(fragment.withId(manifest.takeFragmentIds(1)));
    }
  }

  /** Records that this version changed the values of some rows of a fragment. */
  Fragment stampUpdated(Fragment fragment, RoaringBitmap rows) {
    if (!manifest.stableRowIds() || rows.isEmpty()) {
      return fragment;
    }
    return fragment.withUpdatedAt(
        RowLineage.updatedAt(log.store(), locator(), fragment).with(rows, manifest.version()));
  }

  /** A fragment with some whole top-level columns read from a new file. */
  Fragment replaceColumns(Fragment fragment, DataFile file) {
    TableShape.of(base()).checkFileVersion(file);
    Set<Integer> held = Arrays.stream(file.fieldIds()).boxed().collect(Collectors.toSet());
    Set<Integer> replaced = new HashSet<>(held);
    for (Field column : read().schema().fields()) {
      if (column.flatten().anyMatch(field -> held.contains(field.id()))) {
        if (!isWhole(column, held)) {
          throw new InvalidInputException(
              "Cannot replace only a part of column '%s'. Write all of its fields."
                  .formatted(column.name()));
        }
        column.flatten().forEach(field -> replaced.add(field.id()));
      }
    }
    return fragment.withColumns(file, replaced);
  }

  private static boolean isWhole(Field field, Set<Integer> held) {
    return field.isOneColumn()
        ? field.flatten().anyMatch(part -> held.contains(part.id()))
        : field.children().stream().allMatch(child -> isWhole(child, held));
  }

  /** Has the transaction, whatever it said so far, say that the schema and the data changed. */
  TransactionProto.Evolution.Builder recordEvolution() {
    return transaction.getRestoreBuilder().setVersion(manifest.version()).getStandsForBuilder();
  }

  /** Applies an operation to the base as it is after a change of the schema, as one commit. */
  static Draft evolving(
      TableLog log,
      Manifest read,
      Manifest base,
      CommitFiles files,
      Operation alteration,
      Operation operation) {
    Draft first = new Draft(log, read, base, base.version(), files);
    alteration.applyTo(first);
    Manifest altered = first.manifest.build(log, new Transaction(first.transaction.build()));
    if (!altered.schema().equals(read.schema())) {
      throw new IllegalStateException("The rows were written for another schema");
    }
    Draft draft = new Draft(log, read, altered, base.version() + 1, files);
    operation.applyTo(draft);
    draft.recordEvolution().mergeFrom(first.recordEvolution().build()).setChangesRows(true);
    return draft;
  }

  /** Builds the version and writes its transaction file, which leaves only the publishing. */
  Manifest finish(String uuid) {
    transaction.setReadVersion(read == null ? 0 : read.version()).setUuid(uuid);
    Transaction record = new Transaction(transaction.build());
    Manifest built = manifest.build(log, record);
    files.writeTransaction(record);
    return built;
  }

  static List<TableProto.Fragment> protos(List<Fragment> fragments) {
    return fragments.stream().map(fragment -> fragment.withoutBounds().proto()).toList();
  }
}
