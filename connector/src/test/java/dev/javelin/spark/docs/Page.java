package dev.javelin.spark.docs;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A Markdown file of the project. */
record Page(Path file, String text) {
  static final Path ROOT = Path.of(Files.isDirectory(Path.of("docs")) ? "." : "..");

  private static final Pattern BLOCK = Pattern.compile("(?ms)^```(\\w*)\n(.*?)^```$");

  /** A fenced block, whose place is such as {@code sql.md:12}. */
  record Block(String place, String language, String code) {
    @Override
    public String toString() {
      return place;
    }
  }

  static Page read(Path file) throws IOException {
    return new Page(file, Files.readString(file).replace("\r\n", "\n"));
  }

  /** The README and every page under {@code docs}. */
  static List<Page> manual() throws IOException {
    List<Page> pages = new ArrayList<>(List.of(read(ROOT.resolve("README.md"))));
    try (Stream<Path> files = Files.list(ROOT.resolve("docs"))) {
      for (Path file : files.filter(path -> path.toString().endsWith(".md")).sorted().toList()) {
        pages.add(read(file));
      }
    }
    return pages;
  }

  List<Block> blocks() {
    return BLOCK
        .matcher(text)
        .results()
        .map(block -> new Block(placeOf(block.start()), block.group(1), block.group(2)))
        .toList();
  }

  List<Block> blocks(String language) {
    return blocks().stream().filter(block -> block.language().equals(language)).toList();
  }

  /** The text outside the blocks. */
  String prose() {
    return BLOCK.matcher(text).replaceAll("");
  }

  @Override
  public String toString() {
    return file.getFileName().toString();
  }

  private String placeOf(int offset) {
    return this + ":" + (text.substring(0, offset).lines().count() + 1);
  }
}
