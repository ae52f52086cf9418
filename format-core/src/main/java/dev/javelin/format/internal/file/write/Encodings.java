package dev.javelin.format.internal.file.write;

import com.google.protobuf.ByteString;
import dev.javelin.format.internal.encoding.Compressor;
import dev.javelin.format.internal.proto.StructuralProto.BufferCompression;
import dev.javelin.format.internal.proto.StructuralProto.ByteStreamSplit;
import dev.javelin.format.internal.proto.StructuralProto.CompressiveEncoding;
import dev.javelin.format.internal.proto.StructuralProto.Constant;
import dev.javelin.format.internal.proto.StructuralProto.FixedSizeList;
import dev.javelin.format.internal.proto.StructuralProto.Flat;
import dev.javelin.format.internal.proto.StructuralProto.Fsst;
import dev.javelin.format.internal.proto.StructuralProto.General;
import dev.javelin.format.internal.proto.StructuralProto.InlineBitpacking;
import dev.javelin.format.internal.proto.StructuralProto.OutOfLineBitpacking;
import dev.javelin.format.internal.proto.StructuralProto.Rle;
import dev.javelin.format.internal.proto.StructuralProto.Variable;

/** Builds the descriptions of compressive encodings. */
final class Encodings {
  private Encodings() {}

  static CompressiveEncoding flat(int bits) {
    return start().setFlat(Flat.newBuilder().setBitsPerValue(bits)).build();
  }

  /** Values of no bytes: fixed-size lists of the null type. */
  static CompressiveEncoding nulls() {
    return start().setConstant(Constant.getDefaultInstance()).build();
  }

  static CompressiveEncoding variable(int offsetBytes) {
    return start().setVariable(Variable.newBuilder().setOffsets(flat(8 * offsetBytes))).build();
  }

  static CompressiveEncoding inlinePacked(int bits) {
    return start()
        .setInlineBitpacking(InlineBitpacking.newBuilder().setUncompressedBitsPerValue(bits))
        .build();
  }

  static CompressiveEncoding outOfLinePacked(int bits, int width) {
    return start()
        .setOutOfLineBitpacking(
            OutOfLineBitpacking.newBuilder()
                .setUncompressedBitsPerValue(bits)
                .setValues(flat(width)))
        .build();
  }

  static CompressiveEncoding runs(int bits) {
    return start().setRle(Rle.newBuilder().setValues(flat(bits)).setRunLengths(flat(8))).build();
  }

  static CompressiveEncoding split(int bits) {
    return start().setByteStreamSplit(ByteStreamSplit.newBuilder().setValues(flat(bits))).build();
  }

  static CompressiveEncoding fsst(byte[] table, CompressiveEncoding values) {
    return start()
        .setFsst(Fsst.newBuilder().setSymbolTable(ByteString.copyFrom(table)).setValues(values))
        .build();
  }

  static CompressiveEncoding general(Compressor.Method method, CompressiveEncoding values) {
    BufferCompression.Builder scheme = BufferCompression.newBuilder().setScheme(method.scheme());
    if (method.isZstd()) {
      scheme.setLevel(method.level());
    }
    return start()
        .setGeneral(General.newBuilder().setCompression(scheme).setValues(values))
        .build();
  }

  static CompressiveEncoding fixedList(int size, boolean validity, CompressiveEncoding items) {
    return start()
        .setFixedSizeList(
            FixedSizeList.newBuilder()
                .setItemsPerValue(size)
                .setHasValidity(validity)
                .setValues(items))
        .build();
  }

  static CompressiveEncoding.Builder start() {
    return CompressiveEncoding.newBuilder();
  }
}
