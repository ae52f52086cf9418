package dev.javelin.format.internal.maintenance.optimize;

import com.google.protobuf.ByteString;
import dev.javelin.format.internal.commit.Rewrite;
import dev.javelin.format.internal.manifest.Bitmaps;
import dev.javelin.format.internal.manifest.Deletions;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.manifest.FragmentReuse;
import dev.javelin.format.internal.manifest.IndexMetadata;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.manifest.TableLayout;
import dev.javelin.format.internal.manifest.TableLog;
import dev.javelin.format.internal.proto.TableProto;
import dev.javelin.format.internal.util.LittleEndian;
import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.UUID;
import org.roaringbitmap.RoaringBitmap;

/**
 * Adds a compaction to the fragment reuse index, through which the reference keeps using the
 * indexes that we cannot rewrite.
 */
final class ReuseRecord {
  private static final String TYPE_URL = "/lance.table.FragmentReuseIndexDetails";
  private static final String DETAILS_FILE = "details.binpb";

  /** Beyond this the reference keeps the record out of the manifest, too. */
  private static final int MAX_INLINE_BYTES = 200 << 10;

  private ReuseRecord() {}

  /** The system index with these groups added. Their old ids ascend, and new ones are reserved. */
  static IndexMetadata write(TableLog log, Manifest read, List<Rewrite.Group> groups) {
    TableProto.FragmentReuse.Compaction.Builder compaction =
        TableProto.FragmentReuse.Compaction.newBuilder().setTableVersion(read.version());
    RoaringBitmap newIds = new RoaringBitmap();
    for (Rewrite.Group group : groups) {
      List<Fragment> old = group.oldIds().stream().map(read::fragment).toList();
      compaction
          .addGroupsBuilder()
          .setMovedAddresses(liveAddresses(log, read, old))
          .addAllOldFragments(old.stream().map(ReuseRecord::digest).toList())
          .addAllNewFragments(group.newFragments().stream().map(ReuseRecord::digest).toList());
      group.newFragments().forEach(added -> newIds.add(added.id()));
    }
    TableProto.FragmentReuse.History history =
        TableProto.FragmentReuse.History.newBuilder()
            .addAllCompactions(FragmentReuse.read(log, read).compactions())
            .addCompactions(compaction)
            .build();
    UUID uuid = UUID.randomUUID();
    TableProto.FragmentReuse.Builder details = TableProto.FragmentReuse.newBuilder();
    if (history.getSerializedSize() <= MAX_INLINE_BYTES) {
      details.setInline(history);
    } else {
      log.store().put(TableLayout.INDICES + "/" + uuid + "/" + DETAILS_FILE, history.toByteArray());
      details.getExternalBuilder().setPath(DETAILS_FILE).setSize(history.getSerializedSize());
    }
    return IndexMetadata.of(uuid, FragmentReuse.INDEX_NAME, List.of(), read.version(), newIds)
        .withDetails(TYPE_URL, details.build().toByteArray(), 0);
  }

  /** A 64-bit Roaring bitmap: a u64 count, then each fragment's u32 id and portable bitmap. */
  private static ByteString liveAddresses(TableLog log, Manifest read, List<Fragment> fragments) {
    List<Fragment> live = fragments.stream().filter(fragment -> fragment.liveRows() > 0).toList();
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    byte[] word = new byte[Long.BYTES];
    LittleEndian.putLong(word, 0, live.size());
    out.writeBytes(word);
    for (Fragment fragment : live) {
      LittleEndian.putInt(word, 0, fragment.id());
      out.write(word, 0, Integer.BYTES);
      RoaringBitmap deleted = Deletions.read(log.store(), log.locator(read), fragment);
      out.writeBytes(Bitmaps.toBytes(RoaringBitmap.flip(deleted, 0L, fragment.physicalRows())));
    }
    return ByteString.copyFrom(out.toByteArray());
  }

  private static TableProto.FragmentReuse.Digest digest(Fragment fragment) {
    return TableProto.FragmentReuse.Digest.newBuilder()
        .setId(fragment.id())
        .setPhysicalRows(fragment.physicalRows())
        .setDeletedRows(fragment.deletedRows())
        .build();
  }
}
