package dev.javelin.format.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Names the encodings in data files, with a parser that shares nothing with Javelin's reader.
 *
 * <p>From 2.1: the layouts {@code mini_block}, {@code full_zip}, {@code constant}, {@code blob} and
 * {@code sparse}; {@code rep}, {@code def} and {@code dictionary} where a page has them; and for
 * its values {@code flat}, {@code variable}, {@code bitpacked}, {@code rle}, {@code fsst}, {@code
 * byte_stream_split}, {@code zstd}, {@code lz4}, {@code fixed_list} and {@code packed}. A 2.0 page
 * has no layout or levels, and may be a {@code list}, {@code struct}, {@code some_nulls} or {@code
 * all_nulls}.
 */
public final class PageEncodings {
  private static final int FOOTER_BYTES = 40;

  /**
   * For each protobuf message, the fields to follow, as {@code number:message} or {@code
   * number:name to report:message}.
   */
  private static final Map<String, String> MESSAGES =
      Map.ofEntries(
          Map.entry(
              "Layout",
              "1:mini_block:MiniBlock 2:constant: 3:full_zip:FullZip 4:blob:Blob 5:sparse:Sparse"),
          Map.entry("Sparse", "1:Values"),
          Map.entry("MiniBlock", "1:rep: 2:def: 3:Values 4:dictionary:"),
          Map.entry("FullZip", "1:rep: 2:def: 7:Values"),
          Map.entry("Blob", "1:Layout"),
          Map.entry(
              "Values",
              "1:flat: 2:variable: 4:bitpacked: 5:bitpacked: 6:fsst: 7:dictionary: 8:rle:"
                  + " 9:byte_stream_split: 10:General 11:fixed_list: 12:packed: 13:packed:"),
          Map.entry("General", "1:Codec 3:Values"),
          Map.entry(
              "Array",
              "1:flat:Flat 2:Nullable 3:fixed_list: 4:list: 5:struct: 6:variable:Binary"
                  + " 7:dictionary: 8:fsst: 9:packed: 10:bitpacked: 12:bitpacked:"),
          Map.entry("Nullable", "1:NoNulls 2:some_nulls:SomeNulls 3:all_nulls:"),
          Map.entry("NoNulls", "1:Array"),
          Map.entry("SomeNulls", "2:Array"),
          Map.entry("Binary", "2:Array"),
          Map.entry("Flat", "3:NamedCodec"));

  /** One protobuf field: a number or some bytes. */
  private record Entry(int field, long number, ByteBuffer bytes) {}

  private PageEncodings() {}

  /** The encodings of all pages of a data file, or of all data files of a table. */
  public static Set<String> of(Path fileOrTable) {
    Set<String> names = new TreeSet<>();
    pages(fileOrTable).forEach(names::addAll);
    return names;
  }

  /** The encodings of each page, column after column. */
  public static List<Set<String>> pages(Path fileOrTable) {
    try {
      if (Files.isRegularFile(fileOrTable)) {
        return pages(ByteBuffer.wrap(Files.readAllBytes(fileOrTable)));
      }
      try (Stream<Path> files = Files.list(fileOrTable.resolve("data"))) {
        return files.filter(Files::isRegularFile).flatMap(file -> pages(file).stream()).toList();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static List<Set<String>> pages(ByteBuffer file) {
    int footer = file.order(ByteOrder.LITTLE_ENDIAN).limit() - FOOTER_BYTES;
    int offsetTable = (int) file.getLong(footer + 8);
    List<Set<String>> pages = new ArrayList<>();
    for (int column = 0; column < file.getInt(footer + 28); column++) {
      int slot = offsetTable + 16 * column;
      ByteBuffer metadata = file.slice((int) file.getLong(slot), (int) file.getLong(slot + 8));
      for (Entry page : entries(metadata)) {
        if (page.field == 2) {
          ByteBuffer any = child(child(child(page.bytes, 4), 2), 1);
          Set<String> names = new TreeSet<>();
          walk(
              text(child(any, 1)).endsWith("PageLayout") ? "Layout" : "Array",
              child(any, 2),
              names);
          pages.add(names);
        }
      }
    }
    return pages;
  }

  private static void walk(String message, ByteBuffer bytes, Set<String> names) {
    for (Entry entry : entries(bytes)) {
      if (message.endsWith("Codec") && entry.field == 1) {
        names.add(entry.bytes != null ? text(entry.bytes) : entry.number == 1 ? "lz4" : "zstd");
      }
      for (String rule : MESSAGES.getOrDefault(message, "").split(" ")) {
        String[] parts = rule.split(":", -1);
        if (parts[0].equals(Integer.toString(entry.field))) {
          if (parts.length == 3) {
            names.add(parts[1]);
          }
          if (MESSAGES.containsKey(parts[parts.length - 1]) || rule.endsWith("Codec")) {
            walk(parts[parts.length - 1], entry.bytes, names);
          }
        }
      }
    }
  }

  private static ByteBuffer child(ByteBuffer message, int field) {
    return entries(message).stream().filter(e -> e.field == field).findFirst().orElseThrow().bytes;
  }

  private static String text(ByteBuffer bytes) {
    return StandardCharsets.UTF_8.decode(bytes.duplicate()).toString();
  }

  private static List<Entry> entries(ByteBuffer message) {
    ByteBuffer in = message.duplicate();
    List<Entry> entries = new ArrayList<>();
    while (in.hasRemaining()) {
      long tag = varint(in);
      long number = varint(in);
      ByteBuffer bytes = null;
      if ((tag & 7) == 2) {
        bytes = in.slice(in.position(), (int) number);
        in.position(in.position() + (int) number);
      }
      entries.add(new Entry((int) (tag >>> 3), number, bytes));
    }
    return entries;
  }

  private static long varint(ByteBuffer in) {
    long value = 0;
    for (int shift = 0; ; shift += 7) {
      byte next = in.get();
      value |= (long) (next & 0x7f) << shift;
      if (next >= 0) {
        return value;
      }
    }
  }
}
