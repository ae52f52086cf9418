package dev.javelin.format.internal.file.write;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import dev.javelin.format.internal.column.BinaryColumn;
import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.column.FixedColumn;
import dev.javelin.format.internal.column.FixedListColumn;
import dev.javelin.format.internal.column.ListColumn;
import dev.javelin.format.internal.column.StructColumn;
import dev.javelin.format.internal.encoding.BitPacker;
import dev.javelin.format.internal.encoding.ByteSink;
import dev.javelin.format.internal.encoding.Compressor;
import dev.javelin.format.internal.encoding.FsstEncoder;
import dev.javelin.format.internal.file.Extent;
import dev.javelin.format.internal.file.v20.ArrayFields;
import dev.javelin.format.internal.proto.ArrayProto;
import dev.javelin.format.internal.proto.ArrayProto.ArrayEncoding;
import dev.javelin.format.internal.proto.ArrayProto.BufferRef;
import dev.javelin.format.internal.proto.ArrayProto.Validity;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Kind;
import dev.javelin.format.internal.schema.LogicalType;
import dev.javelin.format.internal.util.LittleEndian;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes the buffers of one 2.0 page, and returns the encoding that describes them. */
final class ArrayPage {
  private static final ArrayEncoding ALL_NULLS =
      validity(Validity.newBuilder().setAllNulls(ArrayProto.Nothing.getDefaultInstance()));

  private final Leaf column;
  private final long pageLimit;
  private final Scratch scratch;
  private final PageSink sink;
  private final List<Extent> buffers = new ArrayList<>();

  ArrayPage(Leaf column, long pageLimit, Scratch scratch, PageSink sink) {
    this.pageLimit = pageLimit;
    this.column = column;
    this.scratch = scratch;
    this.sink = sink;
  }

  List<Extent> buffers() {
    return buffers;
  }

  /** Returns null, having written nothing, if a dictionary's keys cannot number these rows. */
  @Nullable ArrayEncoding encode(Column values, int first, int count) {
    Kind key = column.field().type().dictionaryKey();
    if (key != null) {
      return givenDictionary(values, first, count, key);
    } else if (values instanceof ListColumn lists) {
      return lists(lists, first, count);
    } else if (values instanceof BinaryColumn strings) {
      return strings(strings, first, count);
    } else if (values.nullCount(first, count) == count) {
      return ALL_NULLS;
    }
    return fixed(values, column.field().type(), first, count);
  }

  private ArrayEncoding fixed(Column values, LogicalType type, int first, int count) {
    if (type.kind() == Kind.NULL) {
      return ALL_NULLS;
    }
    ArrayEncoding bitmap = values.nullCount(first, count) > 0 ? bitmap(values, first, count) : null;
    ArrayEncoding slots;
    if (values instanceof FixedListColumn lists) {
      int size = lists.dimension();
      slots = fixedLists(size, fixed(lists.items(), type.element(), first * size, count * size));
    } else if (type.kind() == Kind.BOOL) {
      BitPacker.packBooleans(((FixedColumn) values).data(), first, count, scratch.page.clear());
      slots = flat(1, buffer(scratch.page));
    } else {
      int width = type.byteWidth();
      slots = flat(8L * width, buffer(((FixedColumn) values).data(), first * width, count * width));
    }
    if (bitmap == null) {
      return noNulls(slots);
    }
    return validity(
        Validity.newBuilder()
            .setSomeNulls(Validity.SomeNulls.newBuilder().setBitmap(bitmap).setValues(slots)));
  }

  private ArrayEncoding bitmap(Column values, int first, int count) {
    BitPacker.packValidity(requireNonNull(values.nulls()), first, count, scratch.page.clear());
    return flat(1, buffer(scratch.page));
  }

  private ArrayEncoding lists(ListColumn lists, int first, int count) {
    int items = lists.start(first + count) - lists.start(first);
    ArrayEncoding ends = ends(lists.offsets(), first, count, lists, first, items + 1L);
    return ArrayEncoding.newBuilder()
        .setList(
            ArrayProto.ListOffsets.newBuilder()
                .setEnds(ends)
                .setNullBias(items + 1L)
                .setItemCount(items))
        .build();
  }

  private ArrayEncoding ends(
      int[] offsets, int firstOffset, int count, Column rows, int firstRow, long nullBias) {
    ByteSink out = scratch.page.clear();
    byte[] words = out.reserve((long) count * Long.BYTES);
    int base = offsets[firstOffset];
    for (int i = 0; i < count; i++) {
      int end = offsets[firstOffset + i + 1] - base;
      LittleEndian.putLong(words, i * Long.BYTES, rows.isNull(firstRow + i) ? end + nullBias : end);
    }
    out.setSize(count * Long.BYTES);
    return noNulls(flat(Long.SIZE, buffer(out)));
  }

  private @Nullable ArrayEncoding strings(BinaryColumn rows, int first, int count) {
    EncodingHints hints = column.hints();
    BinaryValues values = BinaryValues.of(rows, first, count);
    if (values.bytes() == 0) {
      return binary(values, rows, first, null);
    }
    // Lance reads dictionaries of plain columns as small strings, and FSST with 32-bit offsets.
    if (column.field().kind() == Kind.STRING && hints.allowsDictionary()) {
      ArrayEncoding dictionary = discoveredDictionary(rows, first, count);
      // Rows that were let past the limit for their few values must not end in one plain page.
      if (dictionary != null || (values.bytes() > pageLimit && count > 1)) {
        return dictionary;
      }
    }
    if (hints.asksFor(EncodingHints.Scheme.FSST)
        && !column.field().kind().isLarge()
        && scratch.fsst().train(values.data(), values.offsets(), first, count) < 1) {
      FsstEncoder fsst = scratch.fsst().encoder();
      return ArrayEncoding.newBuilder()
          .setFsst(
              ArrayProto.Fsst.newBuilder()
                  .setCodes(binary(values.encoded(fsst, scratch), rows, first, null))
                  .setSymbolTable(ByteString.copyFrom(fsst.table())))
          .build();
    }
    return binary(values, rows, first, hints.general());
  }

  /** Takes the nulls from {@code rows}, where the values start at {@code firstRow}. */
  private ArrayEncoding binary(
      BinaryValues values, Column rows, int firstRow, Compressor.@Nullable Method method) {
    long nullBias = values.bytes() + 1L;
    ArrayEncoding ends =
        ends(values.offsets(), values.first(), values.count(), rows, firstRow, nullBias);
    ArrayProto.Flat.Builder data = ArrayProto.Flat.newBuilder().setBits(Byte.SIZE);
    if (method == null) {
      data.setBuffer(buffer(values.data(), values.start(0), values.bytes()));
    } else {
      ByteSink out = scratch.page.clear();
      scratch.compressor.compress(method, values.data(), values.start(0), values.bytes(), out);
      data.setBuffer(buffer(out));
      data.getCompressionBuilder().setScheme(method.isZstd() ? "zstd" : "lz4");
    }
    return ArrayEncoding.newBuilder()
        .setBinary(
            ArrayProto.Binary.newBuilder()
                .setEnds(ends)
                .setData(ArrayEncoding.newBuilder().setFlat(data))
                .setNullBias(nullBias))
        .build();
  }

  private @Nullable ArrayEncoding discoveredDictionary(BinaryColumn rows, int first, int count) {
    int limit = Math.min(FewStrings.MAX_VALUES, count / column.hints().divisor());
    ValueDictionary found = new ValueDictionary();
    ByteSink keys = scratch.values.clear();
    for (int row = first; row < first + count; row++) {
      int key =
          rows.isNull(row) ? -1 : found.keyOf(rows.bytes(), rows.start(row), rows.length(row));
      if (key >= limit) {
        return null;
      }
      keys.putByte(key + 1);
    }
    BinaryColumn items = found.values();
    return dictionary(
        noNulls(flat(Byte.SIZE, buffer(keys))),
        binary(BinaryValues.of(items, 0, items.size()), items, 0, null),
        items.size());
  }

  /** Stores the values that these rows use, and then one null if any row is null. */
  private @Nullable ArrayEncoding givenDictionary(Column values, int first, int count, Kind key) {
    int[] keys = scratch.ints(count);
    Column items =
        values instanceof BinaryColumn strings
            ? usedItems(strings, first, count)
            : distinctItems((FixedColumn) values, first, count, keys);
    int nullKey = items.size();
    items.appendNulls(values.nullCount(first, count) > 0 ? 1 : 0);
    int keyWidth = LogicalType.of(key).byteWidth();
    if (keyWidth <= 2 && items.size() > 1 << (8 * keyWidth - (key.isSignedInteger() ? 1 : 0))) {
      return null;
    }
    ByteSink out = scratch.page.clear();
    for (int i = 0; i < count; i++) {
      out.putWord(values.isNull(first + i) ? nullKey : keys[i], keyWidth);
    }
    return dictionary(
        noNulls(flat(8L * keyWidth, buffer(out))),
        items instanceof BinaryColumn strings
            ? binary(BinaryValues.of(strings, 0, strings.size()), strings, 0, null)
            : fixed(items, column.field().type(), 0, items.size()),
        items.size());
  }

  /** Leaves the rows' keys in the scratch's ints. */
  private Column usedItems(BinaryColumn rows, int first, int count) {
    BinaryColumn items = new BinaryColumn();
    if (rows.nullCount(first, count) < count) {
      BinaryColumn all = requireNonNull(rows.dictionary());
      BinaryValues used = PageDictionary.ofUsed(rows, all, first, count, column, scratch).entries();
      items.reserve(used.count() + 1, used.bytes());
      for (int i = 0; i < used.count(); i++) {
        items.appendValue(used.data(), used.start(i), used.length(i));
      }
    }
    return items;
  }

  private static Column distinctItems(FixedColumn rows, int first, int count, int[] keys) {
    ValueDictionary found = new ValueDictionary();
    for (int i = 0; i < count; i++) {
      if (!rows.isNull(first + i)) {
        keys[i] = found.keyOf(rows.data(), (first + i) * rows.width(), rows.width());
      }
    }
    FixedColumn items = rows.newEmpty();
    items.appendBytes(found.values().bytes(), 0, found.size());
    return items;
  }

  /** Zips the members of structs into rows. */
  ArrayEncoding packed(StructColumn structs, int first, int count) {
    List<Field> members = column.field().children();
    int rowBytes = members.stream().mapToInt(m -> (int) ArrayFields.packedWidth(m.type())).sum();
    byte[] rows = scratch.page.clear().reserve((long) rowBytes * count);
    ArrayProto.PackedStruct.Builder packed = ArrayProto.PackedStruct.newBuilder();
    for (int i = 0, offset = 0; i < members.size(); i++) {
      int width = (int) ArrayFields.packedWidth(members.get(i).type());
      byte[] values = memberBytes(members.get(i), structs.child(i), first, count);
      for (int row = 0; row < count; row++) {
        System.arraycopy(values, (first + row) * width, rows, offset + row * rowBytes, width);
      }
      offset += width;
      packed.addMembers(shape(members.get(i).type()));
    }
    packed.setBuffer(buffer(rows, 0, rowBytes * count));
    return ArrayEncoding.newBuilder().setPackedStruct(packed).build();
  }

  private byte[] memberBytes(Field member, Column values, int first, int count) {
    if (values.nullCount(first, count) > 0) {
      throw column.refusal(
          "is a packed struct with a null in its field '%s', which cannot be stored. Remove %s from its metadata"
              .formatted(member.name(), Field.PACKED));
    }
    return values instanceof FixedListColumn lists
        ? memberBytes(member, lists.items(), first * lists.dimension(), count * lists.dimension())
        : ((FixedColumn) values).data();
  }

  private static ArrayEncoding shape(LogicalType type) {
    return noNulls(
        type.kind() == Kind.FIXED_LIST
            ? fixedLists(type.size(), shape(type.element()))
            : flat(8L * type.byteWidth(), BufferRef.getDefaultInstance()));
  }

  private BufferRef buffer(ByteSink bytes) {
    return buffer(bytes.array(), 0, bytes.size());
  }

  private BufferRef buffer(byte[] bytes, int offset, int length) {
    buffers.add(sink.buffer(bytes, offset, length));
    return BufferRef.newBuilder().setIndex(buffers.size() - 1).build();
  }

  private static ArrayEncoding flat(long bits, BufferRef buffer) {
    return ArrayEncoding.newBuilder()
        .setFlat(ArrayProto.Flat.newBuilder().setBits(bits).setBuffer(buffer))
        .build();
  }

  private static ArrayEncoding fixedLists(int dimension, ArrayEncoding items) {
    return ArrayEncoding.newBuilder()
        .setFixedList(ArrayProto.FixedList.newBuilder().setDimension(dimension).setItems(items))
        .build();
  }

  private static ArrayEncoding dictionary(ArrayEncoding keys, ArrayEncoding items, int itemCount) {
    return ArrayEncoding.newBuilder()
        .setDictionary(
            ArrayProto.Dictionary.newBuilder()
                .setKeys(keys)
                .setItems(items)
                .setItemCount(itemCount))
        .build();
  }

  private static ArrayEncoding noNulls(ArrayEncoding values) {
    return validity(
        Validity.newBuilder().setNoNulls(Validity.NoNulls.newBuilder().setValues(values)));
  }

  private static ArrayEncoding validity(Validity.Builder validity) {
    return ArrayEncoding.newBuilder().setValidity(validity).build();
  }
}
