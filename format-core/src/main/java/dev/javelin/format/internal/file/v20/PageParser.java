package dev.javelin.format.internal.file.v20;

import dev.javelin.format.error.CorruptDataException;
import dev.javelin.format.error.UnsupportedFeatureException;
import dev.javelin.format.internal.column.BinaryColumn;
import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.column.Columns;
import dev.javelin.format.internal.encoding.FsstDecoder;
import dev.javelin.format.internal.proto.ArrayProto;
import dev.javelin.format.internal.proto.ArrayProto.ArrayEncoding;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Kind;
import dev.javelin.format.internal.schema.LogicalType;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;

/** Turns the encoding of one page into readers, checking it against the field's type. */
final class PageParser {
  /** Where a page's bytes come from. */
  interface Buffers {
    PageBuffer open(ArrayProto.BufferRef buffer, String compression);

    /** The page's dictionary, which is loaded unless another reader has it. */
    Column dictionary(LogicalType type, Supplier<Column> load);
  }

  private static final LogicalType OFFSETS = LogicalType.of(Kind.UINT64);

  private final Buffers buffers;

  PageParser(Buffers buffers) {
    this.buffers = buffers;
  }

  /** The values of a field that has no children. */
  ArrayReader leaf(ArrayEncoding encoding, LogicalType type, long rows) {
    return switch (encoding.getKindCase()) {
      case VALIDITY -> validity(encoding.getValidity(), type, rows);
      case FLAT -> flat(encoding.getFlat(), type, rows);
      case FIXED_LIST -> fixedLists(encoding.getFixedList(), type, rows);
      case BINARY -> binary(encoding.getBinary(), type, rows);
      case FSST -> fsst(encoding.getFsst(), type, rows);
      case DICTIONARY -> dictionary(encoding.getDictionary(), type, rows);
      default -> throw unexpected(encoding, type);
    };
  }

  Ends listEnds(ArrayProto.ListOffsets list, long rows) {
    return new Ends(leaf(list.getEnds(), OFFSETS, rows), list.getNullBias(), list.getItemCount());
  }

  /** Takes the members that the file stores, and which of them each projected member is, or -1. */
  ArrayReader packed(ArrayProto.PackedStruct page, List<Field> members, int[] wanted, long rows) {
    check(page.getMembersCount() == members.size(), "a packed struct has other members");
    int[] starts = new int[members.size() + 1];
    for (int i = 0; i < members.size(); i++) {
      long width = ArrayFields.packedWidth(members.get(i).type());
      check(width > 0 && width == storedWidth(page.getMembers(i)), "a packed member is mis-sized");
      starts[i + 1] = Math.toIntExact(starts[i] + width);
    }
    int rowBytes = starts[members.size()];
    PageBuffer buffer = buffers.open(page.getBuffer(), "");
    buffer.require(Math.multiplyExact(rows, rowBytes));
    return new PackedArray(
        buffer, rowBytes, Arrays.stream(wanted).map(i -> i < 0 ? -1 : starts[i]).toArray());
  }

  private ArrayReader validity(ArrayProto.Validity validity, LogicalType type, long rows) {
    return switch (validity.getNullsCase()) {
      case NO_NULLS -> leaf(validity.getNoNulls().getValues(), type, rows);
      case SOME_NULLS -> {
        ArrayProto.Validity.SomeNulls some = validity.getSomeNulls();
        yield new FlatArrays.SomeNulls(
            new FlatArrays.Bits(flatBuffer(some.getBitmap().getFlat(), 1, rows)),
            leaf(some.getValues(), type, rows));
      }
      case ALL_NULLS -> new FlatArrays.AllNulls(FlatArrays.nullBytes(type));
      case NULLS_NOT_SET -> throw new UnsupportedFeatureException("it marks nulls in a new way");
    };
  }

  private ArrayReader flat(ArrayProto.Flat flat, LogicalType type, long rows) {
    check(type.kind().isFixedWidth(), "a page holds fixed-width values for the type " + type);
    return type.kind() == Kind.BOOL
        ? new FlatArrays.Bits(flatBuffer(flat, 1, rows))
        : new FlatArrays.Values(flatBuffer(flat, 8L * type.byteWidth(), rows), type.byteWidth());
  }

  private PageBuffer flatBuffer(ArrayProto.Flat flat, long bits, long rows) {
    if (flat.getBits() != bits) {
      throw new CorruptDataException("values have " + flat.getBits() + " bits, not " + bits);
    }
    PageBuffer buffer = buffers.open(flat.getBuffer(), flat.getCompression().getScheme());
    if (rows > 0) {
      buffer.require((Math.multiplyExact(rows, bits) + 7) >>> 3);
    }
    return buffer;
  }

  private ArrayReader fixedLists(ArrayProto.FixedList lists, LogicalType type, long rows) {
    check(
        type.kind() == Kind.FIXED_LIST && type.size() == lists.getDimension(),
        "a page holds lists of a size that does not fit the type " + type);
    long items = Math.multiplyExact(rows, type.size());
    return new FlatArrays.FixedLists(type.size(), leaf(lists.getItems(), type.element(), items));
  }

  private ArrayReader binary(ArrayProto.Binary binary, LogicalType type, long rows) {
    check(type.kind().isVariableWidth(), "a page holds byte strings for the type " + type);
    long bias = binary.getNullBias();
    return new BinaryArray(
        new Ends(leaf(binary.getEnds(), OFFSETS, rows), bias, bias - 1),
        flatBuffer(binary.getData().getFlat(), 8, 0));
  }

  private ArrayReader fsst(ArrayProto.Fsst fsst, LogicalType type, long rows) {
    return new FsstArray(
        binary(fsst.getCodes().getBinary(), type, rows),
        new FsstDecoder(fsst.getSymbolTable().toByteArray()));
  }

  private ArrayReader dictionary(ArrayProto.Dictionary page, LogicalType type, long rows) {
    int itemCount = page.getItemCount();
    check(itemCount >= 0, "a dictionary has an impossible size");
    ArrayReader items = leaf(page.getItems(), type.withoutDictionary(), itemCount);
    if (items instanceof FlatArrays.AllNulls) {
      return items;
    }
    long width = storedWidth(page.getKeys());
    check(width == 1 || width == 2 || width == 4 || width == 8, "dictionary keys are mis-sized");
    return new DictionaryArray(
        leaf(page.getKeys(), LogicalType.fixedBinary((int) width), rows),
        (int) width,
        () ->
            buffers.dictionary(
                type,
                () -> {
                  Column column = Columns.create(Field.of("", type));
                  if (type.dictionaryKey() == null) { // Key 0 is null, and the items count from 1.
                    column.appendNulls(1);
                  }
                  items.read(0, itemCount, column);
                  if (column instanceof BinaryColumn strings) {
                    strings.flatten();
                  }
                  return column;
                }));
  }

  /** The bytes of a value that is never null, or -1. */
  private static long storedWidth(ArrayEncoding encoding) {
    return switch (encoding.getKindCase()) {
      case FLAT -> encoding.getFlat().getBits() / 8;
      case VALIDITY -> storedWidth(encoding.getValidity().getNoNulls().getValues());
      case FIXED_LIST ->
          encoding.getFixedList().getDimension() * storedWidth(encoding.getFixedList().getItems());
      default -> -1;
    };
  }

  static UnsupportedFeatureException unexpected(ArrayEncoding encoding, LogicalType type) {
    String name =
        encoding.getKindCase() == ArrayEncoding.KindCase.KIND_NOT_SET
            ? "number " + encoding.getUnknownFields().asMap().keySet()
            : encoding.getKindCase().name().toLowerCase(Locale.ROOT);
    return new UnsupportedFeatureException(
        "it stores the type %s with array encoding %s".formatted(type, name));
  }

  private static void check(boolean holds, String problem) {
    if (!holds) {
      throw new CorruptDataException(problem);
    }
  }
}
