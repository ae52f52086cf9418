package dev.javelin.format.internal.index;

import dev.javelin.format.internal.file.FileVersion;
import dev.javelin.format.internal.schema.LogicalType;
import dev.javelin.format.internal.util.Wire;

/**
 * How a new segment is written.
 *
 * @param inheritsNulls see {@link EntryIndex#inheritsNulls}
 */
public record SegmentShape(
    IndexType type, LogicalType valueType, FileVersion version, boolean inheritsNulls) {
  public void write(Wire.Writer out) {
    out.putText(type.name()).putText(valueType.toString()).putText(version.name());
    out.putFlag(inheritsNulls);
  }

  public static SegmentShape read(Wire.Reader in) {
    return new SegmentShape(
        IndexType.valueOf(in.getText()),
        LogicalType.parse(in.getText()),
        FileVersion.valueOf(in.getText()),
        in.getFlag());
  }
}
