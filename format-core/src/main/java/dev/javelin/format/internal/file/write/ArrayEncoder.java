package dev.javelin.format.internal.file.write;

import com.google.protobuf.ByteString;
import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.column.StructColumn;
import dev.javelin.format.internal.file.FileVersion;
import dev.javelin.format.internal.file.v20.ArrayFields;
import dev.javelin.format.internal.file.write.PageCuts.Rows;
import dev.javelin.format.internal.proto.ArrayProto;
import dev.javelin.format.internal.proto.ArrayProto.ArrayEncoding;
import dev.javelin.format.internal.proto.ArrayProto.ColumnEncoding;
import dev.javelin.format.internal.proto.ContainerProto;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Kind;
import java.util.ArrayList;
import java.util.List;

/** Encodes a field for 2.0, where lists and structs have columns of their own. */
final class ArrayEncoder implements FieldEncoder {
  private static final String PAGE_TYPE = "/lance.encodings.ArrayEncoding";
  private static final ArrayProto.Nothing NOTHING = ArrayProto.Nothing.getDefaultInstance();
  private static final ArrayEncoding STRUCT = ArrayEncoding.newBuilder().setStruct(NOTHING).build();

  private final List<Leaf> columns = new ArrayList<>();
  private final long pageLimit;

  /** Refuses, by name, a field that 2.0 cannot hold. */
  ArrayEncoder(Field field, FileLimits limits) {
    this.pageLimit = limits.pageBytes();
    EncodingHints hints = EncodingHints.of(limits.compression()).with(field, field.name());
    collect(new Leaf(field, field.name(), List.of(), hints, FileVersion.V2_0));
  }

  private void collect(Leaf column) {
    Field field = column.field();
    if (isPacked(field)) {
      field.children().forEach(member -> checkPacked(column, member));
    } else {
      column.check(false);
    }
    if (field.type().dictionaryKey() != null
        && !(field.kind().isFixedWidth() || field.kind().isVariableWidth())) {
      throw column.refusal("is a dictionary of values that are not scalars. Store them plainly");
    }
    columns.add(column);
    for (int i = 0; i < field.children().size() && !isPacked(field); i++) {
      collect(column.child(i));
    }
  }

  private static void checkPacked(Leaf struct, Field member) {
    if (ArrayFields.packedWidth(member.type()) <= 0) {
      throw struct.refusal(
          ("is a packed struct, which in file format 2.0 cannot hold its field '%s'. Remove %s"
                  + " from its metadata")
              .formatted(member, Field.PACKED));
    }
  }

  private static boolean isPacked(Field field) {
    return field.isPacked() && !field.children().isEmpty();
  }

  @Override
  public int[] fieldIds() {
    return columns.stream().mapToInt(column -> column.field().id()).toArray();
  }

  @Override
  public ByteString columnEncoding(int column) {
    ColumnEncoding values = ColumnEncoding.newBuilder().setValues(NOTHING).build();
    if (!columns.get(column).isLegacyBlob()) {
      return values.toByteString();
    }
    ColumnEncoding.Blob.Builder blob = ColumnEncoding.Blob.newBuilder().setInner(values);
    return ColumnEncoding.newBuilder().setBlob(blob).build().toByteString();
  }

  @Override
  public List<PageWork> plan(Column rows, int from, int count, Scratch unused) {
    return List.of((scratch, sink) -> encode(rows, from, count, scratch, sink));
  }

  private void encode(Column rows, int from, int count, Scratch scratch, PageSink sink) {
    for (int index = 0; index < columns.size(); index++) {
      Column[] chain = columns.get(index).chain(rows);
      Rows slots = PageCuts.slots(chain, new Rows(from, count));
      writePages(index, chain[chain.length - 1], slots.from(), slots.count(), scratch, sink);
    }
  }

  /** Writes one page, or halves the rows until a dictionary's keys can number their values. */
  private void writePages(
      int index, Column values, int first, int count, Scratch scratch, PageSink sink) {
    Leaf column = columns.get(index);
    if (count == 0 && !(values instanceof StructColumn)) {
      return; // Lance looks at a struct's first page to see whether it is packed.
    }
    ArrayPage page = new ArrayPage(column, pageLimit, scratch, sink);
    ArrayEncoding encoding;
    if (column.isLegacyBlob()) {
      encoding = page.packed(LegacyBlobs.withoutNulls(values, first, count, row -> 1), 0, count);
    } else if (values instanceof StructColumn structs) {
      if (structs.nullCount(first, count) > 0) {
        throw column.refusal(
            "holds a null struct, which file format 2.0 cannot store. Use a struct of null fields,"
                + " or file_format_version 2.1 or later");
      }
      encoding = isPacked(column.field()) ? page.packed(structs, first, count) : STRUCT;
    } else {
      encoding = page.encode(values, first, count);
    }
    if (encoding == null) {
      writePages(index, values, first, count / 2, scratch, sink);
      writePages(index, values, first + count / 2, count - count / 2, scratch, sink);
    } else {
      sink.page(index, count, PAGE_TYPE, encoding, page.buffers());
    }
  }

  /** Lance wants exactly one page for a struct, which holds nothing but the number of rows. */
  @Override
  public void complete(int column, ContainerProto.ColumnMetadata.Builder metadata) {
    Field field = columns.get(column).field();
    if (field.kind() == Kind.STRUCT && !isPacked(field)) {
      long rows = metadata.getPagesList().stream().mapToLong(ContainerProto.Page::getLength).sum();
      metadata
          .clearPages()
          .addPagesBuilder()
          .setLength(rows)
          .setEncoding(PageSink.direct(PAGE_TYPE, STRUCT.toByteString()));
    }
  }
}
