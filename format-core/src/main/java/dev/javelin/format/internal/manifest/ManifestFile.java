package dev.javelin.format.internal.manifest;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import dev.javelin.format.error.CorruptDataException;
import dev.javelin.format.error.UnsupportedFeatureException;
import dev.javelin.format.internal.file.FileVersion;
import dev.javelin.format.internal.proto.TableProto;
import dev.javelin.format.internal.schema.SchemaLimits;
import dev.javelin.format.internal.util.Crc;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;

/**
 * The bytes of a manifest file. All integers are little-endian.
 *
 * <pre>
 * "JVLNCRC1", u32 CRC32C of all that follows     only in files that Javelin wrote
 * u32 length, Indexes                            if there are any
 * u32 length, Transaction                        unless it is large
 * u32 length, Manifest
 * u64 position of the Manifest's length, u16 major, u16 minor, "LANC"
 * </pre>
 *
 * <p>Readers find every section by its position, so reference Lance never sees the checksum. In
 * format 0.1 the values of any dictionaries take its place, because fields hold their positions.
 */
final class ManifestFile {
  private static final int FOOTER_BYTES = 16;
  private static final int MAGIC = 0x434E414C;
  private static final short MINOR_VERSION = 1;
  private static final int HEADER_BYTES = Long.BYTES + Integer.BYTES;

  private ManifestFile() {}

  static byte[] encode(Manifest manifest) {
    TableProto.Manifest.Builder proto =
        manifest.proto().toBuilder()
            .clearIndexesPosition()
            .clearOldTransactionPosition()
            .clearTransactionPosition();
    ByteString dictionaries = manifest.legacyDictionaries();
    int start = dictionaries.isEmpty() ? HEADER_BYTES : dictionaries.size();
    List<ByteString> sections = new ArrayList<>();
    if (!manifest.indexes().isEmpty()) {
      TableProto.Indexes.Builder indexes = TableProto.Indexes.newBuilder();
      manifest.indexes().forEach(index -> indexes.addIndexes(index.proto()));
      proto.setIndexesPosition(endOf(start, sections));
      sections.add(indexes.build().toByteString());
    }
    if (!manifest.inlineTransaction().isEmpty()) {
      proto.setTransactionPosition(endOf(start, sections));
      sections.add(manifest.inlineTransaction());
    }
    int position = endOf(start, sections);
    sections.add(proto.build().toByteString());

    long size = sections.stream().mapToLong(bytes -> Integer.BYTES + (long) bytes.size()).sum();
    if (start + size + FOOTER_BYTES > StoredFile.MAX_BYTES) {
      throw new UnsupportedFeatureException(
          "The manifest would have "
              + size
              + " bytes, and the limit is 1 GiB. Run optimize first.");
    }
    ByteBuffer file =
        ByteBuffer.allocate(endOf(start, sections) + FOOTER_BYTES).order(ByteOrder.LITTLE_ENDIAN);
    dictionaries.copyTo(file);
    file.position(start);
    sections.forEach(section -> section.copyTo(file.putInt(section.size())));
    file.putLong(position).putShort((short) 0).putShort(MINOR_VERSION).putInt(MAGIC);
    if (dictionaries.isEmpty()) {
      file.putLong(0, Checksums.MARK).putInt(Long.BYTES, checksum(file.array()));
    }
    return file.array();
  }

  private static int endOf(int start, List<ByteString> sections) {
    return start + sections.stream().mapToInt(bytes -> Integer.BYTES + bytes.size()).sum();
  }

  private static int checksum(byte[] file) {
    return Crc.of(file, HEADER_BYTES, file.length - HEADER_BYTES);
  }

  static Manifest decode(
      byte[] bytes, String tableLocation, UnaryOperator<TableProto.Manifest> complete) {
    ByteBuffer file = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    if (bytes.length < FOOTER_BYTES || file.getInt(bytes.length - Integer.BYTES) != MAGIC) {
      throw new CorruptDataException("It does not end with the Lance magic number.");
    }
    if (file.getLong(0) == Checksums.MARK && file.getInt(Long.BYTES) != checksum(bytes)) {
      throw new CorruptDataException("Its checksum does not match.");
    }
    long position = file.getLong(bytes.length - FOOTER_BYTES);
    ByteString message = section(file, position);
    if (position + Integer.BYTES + message.size() != bytes.length - FOOTER_BYTES) {
      throw new CorruptDataException("Its manifest does not end at the footer.");
    }
    TableProto.Manifest proto = Messages.parse(TableProto.Manifest.parser(), message, "it");

    SchemaLimits.checkFieldCount(proto.getFieldsCount());
    List<IndexMetadata> indexes = List.of();
    if (proto.hasIndexesPosition()) {
      ByteString section = section(file, proto.getIndexesPosition());
      indexes =
          Messages.parse(TableProto.Indexes.parser(), section, "its indexes")
              .getIndexesList()
              .stream()
              .map(IndexMetadata::checked)
              .toList();
    }
    ByteString transaction = ByteString.EMPTY;
    if (proto.hasTransactionPosition()) {
      transaction = section(file, proto.getTransactionPosition());
    } else if (proto.hasOldTransactionPosition()) {
      transaction = section(file, proto.getOldTransactionPosition());
    }
    // The copy lets go of the rest of the file.
    return new Manifest(
        tableLocation,
        complete.apply(proto),
        indexes,
        ByteString.copyFrom(transaction.asReadOnlyByteBuffer()),
        dictionaries(bytes, proto, position));
  }

  /** All that comes before the first section, if a field of format 0.1 points into it. */
  private static ByteString dictionaries(byte[] file, TableProto.Manifest proto, long position) {
    if (proto.getFieldsList().stream().allMatch(f -> f.getLegacyDictionary().getCount() == 0)
        || !OldManifests.formatOf(proto).equals(FileVersion.LEGACY)) {
      return ByteString.EMPTY;
    }
    long end =
        LongStream.of(
                proto.getIndexesPosition(),
                proto.getTransactionPosition(),
                proto.getOldTransactionPosition())
            .filter(start -> start > 0)
            .reduce(position, Math::min);
    return ByteString.copyFrom(file, 0, (int) end);
  }

  private static ByteString section(ByteBuffer file, long position) {
    int last = file.limit() - FOOTER_BYTES - Integer.BYTES;
    int length = position < 0 || position > last ? -1 : file.getInt((int) position);
    if (length < 0 || length > last - position) {
      throw new CorruptDataException("The section at " + position + " lies outside the file.");
    }
    return UnsafeByteOperations.unsafeWrap(file.slice((int) position + Integer.BYTES, length));
  }
}
