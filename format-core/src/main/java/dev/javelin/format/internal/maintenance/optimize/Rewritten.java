package dev.javelin.format.internal.maintenance.optimize;

import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.util.Wire;
import java.util.List;

/** The uncommitted fragments that a task, or all the tasks of a unit, wrote. */
record Rewritten(List<Fragment> fragments, long bytes) {
  static Rewritten fromBytes(byte[] result) {
    Wire.Reader reader = new Wire.Reader(result);
    return new Rewritten(reader.getList(in -> Fragment.fromBytes(in.getBytes())), reader.getLong());
  }

  static Rewritten join(List<Rewritten> parts) {
    return new Rewritten(
        parts.stream().flatMap(part -> part.fragments.stream()).toList(),
        parts.stream().mapToLong(Rewritten::bytes).sum());
  }

  byte[] toBytes() {
    return new Wire.Writer()
        .putList(fragments, (out, fragment) -> out.putBytes(fragment.toBytes()))
        .putLong(bytes)
        .toBytes();
  }
}
