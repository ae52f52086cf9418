package dev.javelin.format.internal.util;

/** This process's heap, as the tasks that run in it share it. Default budgets are parts of that. */
public final class Heap {
  private static volatile int taskSlots = Runtime.getRuntime().availableProcessors();

  private Heap() {}

  /** Says how many tasks an engine runs here at once. Until then it is one a processor. */
  public static void shareAmong(int slots) {
    taskSlots = Math.max(1, slots);
  }

  public static long perTask() {
    return Runtime.getRuntime().maxMemory() / taskSlots;
  }
}
