package dev.javelin.format.internal.file.write;

/**
 * The encoding of one page, or of pages that share a dictionary. It depends on no other work, and
 * gives the same bytes whenever it runs, on any thread and with any scratch.
 */
interface PageWork {
  void encode(Scratch scratch, PageSink sink);
}
