package dev.javelin.format.internal.util;

import java.util.UUID;

/** Names that no other file or job has. */
public final class RandomId {
  private RandomId() {}

  /** 32 hexadecimal digits. */
  public static String next() {
    return UUID.randomUUID().toString().replace("-", "");
  }
}
