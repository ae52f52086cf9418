package dev.javelin.format.internal.index;

import dev.javelin.format.internal.file.FileVersion;
import dev.javelin.format.internal.schema.LogicalType;
import java.io.Serializable;

/**
 * How a new segment is written from sorted entries.
 *
 * @param inheritsNulls see {@link EntryIndex#inheritsNulls}
 */
public record SegmentShape(LogicalType valueType, FileVersion version, boolean inheritsNulls)
    implements Serializable {}
