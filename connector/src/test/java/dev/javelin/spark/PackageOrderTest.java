package dev.javelin.spark;

import dev.javelin.format.testing.PackageOrder;
import java.util.List;
import org.junit.jupiter.api.Test;

class PackageOrderTest {
  private static final List<String> ORDER =
      List.of(
          "extensions",
          "internal.extension",
          "",
          "internal.catalog",
          "internal.namespace",
          "internal.statement",
          "internal.procedure",
          "internal.search",
          "internal.fetch",
          "internal.name",
          "internal.table",
          "internal.cache",
          "internal.streaming",
          "internal.write",
          "internal.isolation",
          "internal.property",
          "internal.version",
          "internal.read",
          "internal.vector",
          "internal.options",
          "internal.convert",
          "internal.task",
          "internal.hadoop",
          "internal.shim");

  @Test
  void packagesUseOnlyThoseBelowThem() {
    new PackageOrder("dev.javelin.spark", ORDER).assertHoldsBeside(LanceDataSource.class);
  }
}
