package dev.javelin.format.internal.file.write;

/** Where a buffer is in its file. */
public record Extent(long position, long size) {}
