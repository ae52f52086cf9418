package dev.javelin.format.internal.manifest;

import com.google.protobuf.ByteString;
import dev.javelin.format.internal.proto.TableProto;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * New values for some cells of a fragment. For each of its fields the file holds one value for each
 * covered row, in row order, so a row's value lies at its rank in the coverage. Immutable.
 */
public final class Overlay {
  private final TableProto.Overlay proto;

  Overlay(TableProto.Overlay proto) {
    this.proto = proto;
  }

  /** An uncommitted overlay whose fields all cover the same rows. */
  public static Overlay dense(DataFile file, RoaringBitmap rows) {
    return new Overlay(
        TableProto.Overlay.newBuilder()
            .setFile(file.proto())
            .setSharedRows(Bitmaps.toByteString(rows))
            .build());
  }

  /** An uncommitted overlay with one set of rows for each of the file's field ids. */
  public static Overlay sparse(DataFile file, List<RoaringBitmap> rows) {
    if (rows.size() != file.fieldIds().length) {
      throw new IllegalArgumentException("Each field id needs one bitmap");
    }
    TableProto.Overlay.Builder proto = TableProto.Overlay.newBuilder().setFile(file.proto());
    rows.forEach(bitmap -> proto.getPerFieldBuilder().addRows(Bitmaps.toByteString(bitmap)));
    return new Overlay(proto.build());
  }

  /** The file of values. */
  public DataFile file() {
    return new DataFile(proto.getFile());
  }

  /** The version whose commit added this overlay; 0 before that. */
  public long committedVersion() {
    return proto.getCommittedVersion();
  }

  /** The rows for which this overlay has a value of the field; none if it lacks the field. */
  public RoaringBitmap coverage(int fieldId) {
    int position = proto.getFile().getFieldIdsList().indexOf(fieldId);
    if (position < 0) {
      return new RoaringBitmap();
    }
    return parse(
        proto.hasSharedRows() ? proto.getSharedRows() : proto.getPerField().getRows(position));
  }

  /** The rows for which this overlay has a value of any field. */
  public RoaringBitmap rows() {
    if (proto.hasSharedRows()) {
      return parse(proto.getSharedRows());
    }
    RoaringBitmap rows = new RoaringBitmap();
    proto.getPerField().getRowsList().forEach(bytes -> rows.or(parse(bytes)));
    return rows;
  }

  private RoaringBitmap parse(ByteString bytes) {
    return Bitmaps.parse(bytes.asReadOnlyByteBuffer(), "the coverage of overlay " + file().path());
  }

  /** This overlay as committed at {@code version}. */
  public Overlay committedAt(long version) {
    return new Overlay(proto.toBuilder().setCommittedVersion(version).build());
  }

  Overlay withFile(DataFile file) {
    return new Overlay(proto.toBuilder().setFile(file.proto()).build());
  }

  /** The stored form, for the commit layer. */
  public TableProto.Overlay proto() {
    return proto;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Overlay overlay && proto.equals(overlay.proto);
  }

  @Override
  public int hashCode() {
    return proto.getFile().getPath().hashCode();
  }
}
