package dev.javelin.spark.internal.write;

import dev.javelin.format.internal.commit.CommitLabel;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.manifest.TableLog;
import dev.javelin.format.internal.option.Options;
import dev.javelin.spark.internal.hadoop.StoreHandle;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The branch whose rows a statement changes.
 *
 * @param read the version that the statement reads, from which its conflicts are judged
 * @param options the statement's, then the session's, then the table's
 * @param afterCommit must not throw
 * @param staging null if the statement commits
 */
public record ChangeTarget(
    TableLog log,
    StoreHandle store,
    Manifest read,
    Options options,
    CommitLabel label,
    Consumer<Manifest> afterCommit,
    @Nullable Staging staging) {}
