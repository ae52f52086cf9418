package dev.javelin.format.internal.layout;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.UUID;

/** Goes into the names of the files that were written in one order, by which they are known. */
public final class OrderMark {
  public static final int LENGTH = 12;

  private OrderMark() {}

  /**
   * @param terms each a field id, and then {@code +} or {@code -} for its direction
   */
  public static String ofSort(String terms) {
    String hash = UUID.nameUUIDFromBytes(terms.getBytes(UTF_8)).toString();
    return hash.substring(hash.length() - LENGTH);
  }

  public static String ofClustering(List<Integer> fieldIds) {
    return ofSort(fieldIds.stream().map(id -> id + "+").collect(joining("", "cells", "")));
  }
}
