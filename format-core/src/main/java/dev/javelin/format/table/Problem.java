package dev.javelin.format.table;

import dev.javelin.format.internal.maintenance.verify.VerifyJob;

/** Something wrong with one of a table's files, as {@link Snapshot#verify} reports it. */
public final class Problem {
  private final VerifyJob.Finding finding;

  Problem(VerifyJob.Finding finding) {
    this.finding = finding;
  }

  /** The full location of the file, or of an index's folder. */
  public String file() {
    return finding.file();
  }

  /** What is wrong, in words for a person. */
  public String description() {
    return finding.problem();
  }

  @Override
  public String toString() {
    return file() + ": " + description();
  }
}
