package dev.javelin.format;

import dev.javelin.format.error.LanceException;
import dev.javelin.format.testing.PackageOrder;
import java.util.List;
import org.junit.jupiter.api.Test;

class PackageOrderTest {
  private static final List<String> ORDER =
      List.of(
          "table",
          "internal.hadoop",
          "internal.maintenance",
          "internal.maintenance.backfill",
          "internal.maintenance.erase",
          "internal.maintenance.copy",
          "internal.maintenance.widen",
          "internal.maintenance.optimize",
          "internal.maintenance.cleanup",
          "internal.maintenance.verify",
          "internal.maintenance.indexing",
          "internal.overwrite",
          "internal.isolation",
          "internal.feed",
          "internal.change",
          "internal.arrow",
          "internal.write",
          "internal.search",
          "internal.scan",
          "internal.commit",
          "internal.index",
          "internal.codes",
          "internal.blob",
          "internal.layout",
          "internal.manifest",
          "internal.sort",
          "internal.task",
          "internal.file",
          "internal.stats",
          "internal.expr",
          "internal.distance",
          "internal.text",
          "internal.encoding",
          "internal.column",
          "internal.schema",
          "internal.proto",
          "internal.option",
          "internal.util",
          "storage",
          "error",
          "internal.host");

  @Test
  void packagesUseOnlyThoseBelowThem() {
    new PackageOrder("dev.javelin.format", ORDER).assertHoldsBeside(LanceException.class);
  }
}
