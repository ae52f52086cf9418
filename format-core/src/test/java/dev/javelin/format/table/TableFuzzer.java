package dev.javelin.format.table;

import dev.javelin.format.error.LanceException;
import dev.javelin.format.internal.index.IndexLookup;
import dev.javelin.format.internal.manifest.TableLog;
import dev.javelin.format.storage.LocalStore;
import dev.javelin.format.testing.MemoryStore;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;

/**
 * Damages one file of a table at a time, and reads the table in every way. It prints each distinct
 * failure that is not one of our exceptions, and then a summary.
 *
 * <p>Arguments: a seed, the mutations for each table, and the folders of further tables.
 */
final class TableFuzzer {
  private static final Logger WARNINGS = Logger.getLogger(IndexLookup.class.getName());
  private static final long SECONDS_A_MUTATION = 30;

  /** A manifest may claim any number of rows for columns that no file holds. */
  private static final long MAX_ROWS = 100_000;

  private static final List<Consumer<LanceTable>> READS =
      List.of(
          table -> drain(scan(table)::toArrow),
          table -> drain(scan(table).filter(Filter.in("id", List.of(5, 77, 122)))::toArrow),
          table -> scan(table).filter(Filter.equal("n", 7)).count(),
          table -> scan(table).filter(Filter.atLeast("text", "text number 5")).count(),
          table -> drain(table.latest().takeByRowId(182, 2, 9, 10)::toArrow),
          table -> table.latest().blob("b", 2).ifPresent(TableFuzzer::readEnd),
          table -> table.latest().operation(),
          table -> table.indexes().list(),
          table -> table.tags().forEach(name -> table.tag(name).rowCount()),
          table -> table.branches().forEach(name -> table.branch(name).latest().scan().count()));

  private final Random random;
  private final Set<String> faults = new HashSet<>();
  private final ExecutorService worker = Executors.newSingleThreadExecutor();
  private int mutations;
  private int refused;

  private TableFuzzer(long seed) {
    random = new Random(seed);
  }

  public static void main(String[] arguments) throws Exception {
    WARNINGS.setLevel(Level.OFF);
    TableFuzzer fuzzer = new TableFuzzer(Long.parseLong(arguments[0]));
    int count = Integer.parseInt(arguments[1]);
    try {
      for (String version : List.of("2.0", "2.1", "2.2")) {
        MemoryStore table = SampleTables.create(version);
        fuzzer.fuzz(table, count / 2); // Only files with checksums have their statistics read.
        SampleTables.stripChecksums(table);
        fuzzer.fuzz(table, count);
      }
      for (String folder : List.of(arguments).subList(2, arguments.length)) {
        fuzzer.fuzz(MemoryStore.copyOf(LocalStore.of(folder)), count);
      }
      System.out.printf(
          "%d mutations, %d refused, %d faults%n",
          fuzzer.mutations, fuzzer.refused, fuzzer.faults.size());
    } catch (TimeoutException e) {
      Thread.getAllStackTraces().values().forEach(s -> System.out.println(Arrays.toString(s)));
    } catch (RuntimeException e) {
      e.printStackTrace();
    } finally {
      System.exit(0); // A read that hangs would keep the JVM alive.
    }
  }

  private void fuzz(MemoryStore intact, int count) throws Exception {
    List<String> data = SampleTables.files(intact, "data", ".lance");
    List<List<String>> kinds =
        Stream.of(
                data,
                data,
                data,
                data,
                List.of(SampleTables.latestManifest(intact)),
                List.of(SampleTables.latestManifest(intact)),
                SampleTables.files(intact, "_indices", ""),
                SampleTables.files(intact, "_deletions", ""),
                SampleTables.files(intact, "_refs", ".json"))
            .filter(files -> !files.isEmpty())
            .toList();
    for (int i = 0; i < count; i++) {
      List<String> files = kinds.get(random.nextInt(kinds.size()));
      String path = files.get(random.nextInt(files.size()));
      MemoryStore store = MemoryStore.copyOf(intact);
      store.put(path, mutate(intact.read(path)));
      Future<?> reading = worker.submit(() -> read(store, path));
      reading.get(SECONDS_A_MUTATION, TimeUnit.SECONDS);
      mutations++;
    }
  }

  private byte[] mutate(byte[] bytes) {
    if (random.nextInt(50) == 0) {
      return Arrays.copyOf(bytes, random.nextInt(bytes.length));
    }
    for (int places = 1 + random.nextInt(3); places > 0; places--) {
      int window = random.nextInt(3) > 0 ? bytes.length : Math.min(bytes.length, 2500);
      int at = bytes.length - 1 - random.nextInt(window);
      int kind = random.nextInt(5);
      int end = Math.min(bytes.length, at + (kind < 2 ? 1 : 1 + random.nextInt(8)));
      for (; at < end; at++) {
        bytes[at] =
            (byte)
                switch (kind) {
                  case 0 -> bytes[at] ^ (1 << random.nextInt(8));
                  case 1 -> bytes[at] + random.nextInt(5) - 2;
                  case 2 -> at == end - 1 ? 0x7f : 0xff;
                  case 3 -> 0;
                  default -> random.nextInt();
                };
      }
    }
    return bytes;
  }

  private void read(MemoryStore store, String path) {
    LanceTable table = LanceTable.open(store);
    boolean anyRefused = false;
    List<Consumer<LanceTable>> reads = new ArrayList<>(READS);
    reads.add(unused -> SampleTables.verify(new TableLog(store), null));
    for (Consumer<LanceTable> read : reads) {
      try {
        read.accept(table);
      } catch (LanceException e) {
        anyRefused = true;
      } catch (RuntimeException | Error e) {
        List<StackTraceElement> ours =
            Stream.of(e.getStackTrace())
                .filter(frame -> frame.getClassName().startsWith("dev.javelin"))
                .limit(5)
                .toList();
        if (faults.add(e.getClass() + " " + ours.stream().findFirst())) {
          System.out.printf("FAULT in mutation %d, of %s: %s at %s%n", mutations, path, e, ours);
        }
      }
    }
    refused += anyRefused ? 1 : 0;
  }

  private static Scan scan(LanceTable table) {
    return table.latest().scan().verifyChecksums(false).limit(MAX_ROWS);
  }

  private static void readEnd(Blob blob) {
    try (blob) {
      int length = (int) Math.min(blob.size(), 100);
      blob.read(blob.size() - length, length);
    }
  }

  private static void drain(Function<BufferAllocator, ArrowReader> open) {
    try (BufferAllocator allocator = new RootAllocator(256 << 20);
        ArrowReader reader = open.apply(allocator)) {
      while (reader.loadNextBatch()) {
        reader.getVectorSchemaRoot().getFieldVectors().forEach(vector -> vector.getNullCount());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
