package dev.javelin.format.internal.encoding;

import dev.javelin.format.error.CorruptDataException;
import dev.javelin.format.error.UnsupportedFeatureException;
import dev.javelin.format.internal.encoding.FixedValues.Validity;
import dev.javelin.format.internal.proto.StructuralProto.CompressiveEncoding;
import dev.javelin.format.internal.proto.StructuralProto.FixedSizeList;
import dev.javelin.format.internal.proto.StructuralProto.General;
import dev.javelin.format.internal.proto.StructuralProto.OutOfLineBitpacking;
import dev.javelin.format.internal.proto.StructuralProto.PackedStruct;
import dev.javelin.format.internal.proto.StructuralProto.VariablePackedStruct.FieldEncoding;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Kind;
import dev.javelin.format.internal.schema.LogicalType;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.IntFunction;

/**
 * Builds the decoders of one field from stored descriptions, and refuses those it does not know. A
 * "block" is a run of values in a single buffer, such as levels or a dictionary; a chunk may have
 * several buffers.
 */
public final class Decoders {
  private final Field field;
  private final IntFunction<int[]> packedTargets;
  private final Decompressor decompressor;

  /**
   * Decoders for a leaf or a packed struct.
   *
   * @param packedTargets given the number of a packed struct's stored children, each one's index
   *     among the children of {@code field}, or -1
   */
  public Decoders(Field field, IntFunction<int[]> packedTargets, Decompressor decompressor) {
    this.field = field;
    this.packedTargets = packedTargets;
    this.decompressor = decompressor;
  }

  /** A decoder of fixed-width words, whatever the field's type. */
  public WordDecoder words(CompressiveEncoding encoding, boolean block) {
    return switch (encoding.getCompressionCase()) {
      case FLAT -> {
        long bits = flatBits(encoding);
        yield new FlatWords(bits == 1 ? 1 : wholeBytes(bits) * 8);
      }
      case INLINE_BITPACKING -> {
        if (encoding.getInlineBitpacking().hasValues()) {
          throw unsupported(encoding, "with a compressed buffer");
        }
        long bits = encoding.getInlineBitpacking().getUncompressedBitsPerValue();
        yield new PackedWords(integerBytes(bits), PackedWords.INLINE);
      }
      case OUT_OF_LINE_BITPACKING -> outOfLine(encoding.getOutOfLineBitpacking());
      case RLE ->
          new RunWords(
              wholeBytes(Math.max(1, flatBits(encoding.getRle().getValues()))),
              runLengthBytes(encoding.getRle().getRunLengths()),
              block);
      case BYTE_STREAM_SPLIT ->
          new SplitWords(wholeBytes(flatBits(encoding.getByteStreamSplit().getValues())));
      case GENERAL ->
          compression(encoding.getGeneral()).around(words(inner(encoding.getGeneral()), block));
      default -> throw unsupported(encoding, "for fixed-width values");
    };
  }

  /** A decoder of a block of unsigned integers of {@code bytes} bytes. */
  public WordDecoder integers(CompressiveEncoding encoding, int bytes) {
    WordDecoder words = words(encoding, true);
    if (words.width() != bytes) {
      throw new CorruptDataException(
          "levels or positions are %d bytes wide, not %d".formatted(words.width(), bytes));
    }
    return words;
  }

  /** A decoder of the field's values in chunks or in a block. */
  public ValueDecoder values(CompressiveEncoding encoding, boolean block) {
    return switch (encoding.getCompressionCase()) {
      case GENERAL ->
          compression(encoding.getGeneral()).around(values(inner(encoding.getGeneral()), block));
      case VARIABLE, FSST -> strings(encoding, field, block);
      case PACKED_STRUCT -> packedStruct(encoding.getPackedStruct());
      default -> fixed(encoding, field, block);
    };
  }

  /** A decoder of the field's values one at a time. */
  public ItemDecoder items(CompressiveEncoding encoding) {
    return encoding.hasVariablePackedStruct()
        ? packedItems(encoding.getVariablePackedStruct().getFieldsList())
        : items(encoding, field);
  }

  private ItemDecoder items(CompressiveEncoding encoding, Field target) {
    return switch (encoding.getCompressionCase()) {
      case VARIABLE, FSST -> strings(encoding, target, false);
      case FLAT -> fixed(encoding, target, false);
      case FIXED_SIZE_LIST ->
          hasOnlyNullItems(encoding)
              ? ConstantValues.nulls(target)
              : fixed(encoding, target, false);
      case CONSTANT -> {
        byte[] value = encoding.getConstant().getValue().toByteArray();
        yield encoding.getConstant().hasValue()
            ? ConstantValues.of(target, value, 0, value.length)
            : ConstantValues.nulls(target);
      }
      case GENERAL -> {
        checkVariable(inner(encoding.getGeneral()), target);
        yield compression(encoding.getGeneral()).strings();
      }
      default -> throw unsupported(encoding, "in a full-zip page");
    };
  }

  private static boolean hasOnlyNullItems(CompressiveEncoding encoding) {
    return encoding.hasFixedSizeList()
        ? hasOnlyNullItems(encoding.getFixedSizeList().getValues())
        : encoding.hasConstant() && !encoding.getConstant().hasValue();
  }

  private FixedValues fixed(CompressiveEncoding encoding, Field target, boolean block) {
    List<Validity> validities = new ArrayList<>();
    CompressiveEncoding items = encoding;
    LogicalType type = target.type();
    int count = 1;
    for (int depth = 1; items.hasFixedSizeList(); depth++) {
      FixedSizeList list = items.getFixedSizeList();
      if (type.kind() != Kind.FIXED_LIST || type.size() != list.getItemsPerValue()) {
        throw mismatch("lists of " + list.getItemsPerValue(), target);
      }
      count = Math.multiplyExact(count, type.size());
      if (list.getHasValidity()) {
        validities.add(new Validity(depth, count));
      }
      items = list.getValues();
      type = type.element();
    }
    WordDecoder words = words(items, block);
    FixedShape.check(type, words.width());
    return new FixedValues(words, count, validities);
  }

  private static VariableValues strings(CompressiveEncoding encoding, Field target, boolean block) {
    CompressiveEncoding stored = encoding.hasFsst() ? encoding.getFsst().getValues() : encoding;
    checkVariable(stored, target);
    long bits = flatBits(stored.getVariable().getOffsets());
    if (bits != 32 && bits != 64) {
      throw unsupported(stored, "with offsets of " + bits + " bits");
    }
    FsstDecoder fsst =
        encoding.hasFsst()
            ? new FsstDecoder(encoding.getFsst().getSymbolTable().toByteArray())
            : null;
    return new VariableValues((int) bits / 8, block, fsst);
  }

  private static void checkVariable(CompressiveEncoding encoding, Field target) {
    if (!encoding.hasVariable() || encoding.getVariable().hasValues()) {
      throw unsupported(encoding, "in that form for strings");
    }
    if (!target.kind().isVariableWidth()) {
      throw mismatch("strings", target);
    }
  }

  private ValueDecoder packedStruct(PackedStruct stored) {
    int[] targets = targets(stored.getBitsPerValueCount());
    int[] widths = new int[targets.length];
    long total = 0;
    for (int i = 0; i < widths.length; i++) {
      widths[i] = wholeBytes(stored.getBitsPerValue(i));
      total += widths[i];
      if (targets[i] >= 0) {
        FixedShape.check(field.child(targets[i]).type(), widths[i]);
      }
    }
    WordDecoder rows = words(stored.getValues(), false);
    if (rows.width() != total) {
      throw new CorruptDataException("a packed struct is not as wide as its children");
    }
    return new PackedStructValues(rows, widths, targets);
  }

  private ItemDecoder packedItems(List<FieldEncoding> stored) {
    int[] targets = targets(stored.size());
    List<PackedStructItems.Child> children = new ArrayList<>();
    for (int i = 0; i < targets.length; i++) {
      FieldEncoding child = stored.get(i);
      boolean fixed = child.hasBitsPerValue();
      children.add(
          new PackedStructItems.Child(
              fixed,
              fixed ? wholeBytes(child.getBitsPerValue()) : integerBytes(child.getBitsPerLength()),
              targets[i] < 0 ? null : items(child.getValue(), field.child(targets[i])),
              targets[i]));
    }
    return new PackedStructItems(children);
  }

  private int[] targets(int storedChildren) {
    if (field.kind() != Kind.STRUCT) {
      throw mismatch("packed structs", field);
    }
    return packedTargets.apply(storedChildren);
  }

  private static WordDecoder outOfLine(OutOfLineBitpacking stored) {
    int wordBytes = integerBytes(stored.getUncompressedBitsPerValue());
    long width = flatBits(stored.getValues());
    if (width > wordBytes * 8L) {
      throw new CorruptDataException("bit-packed values are wider packed than unpacked");
    }
    return new PackedWords(wordBytes, (int) width);
  }

  private Compression compression(General stored) {
    return new Compression(stored.getCompression().getScheme(), decompressor);
  }

  /** Compression inside compression would let a few bytes expand without bound. */
  private static CompressiveEncoding inner(General stored) {
    if (stored.getValues().hasGeneral()) {
      throw unsupported(stored.getValues(), "twice over");
    }
    return stored.getValues();
  }

  private static int runLengthBytes(CompressiveEncoding encoding) {
    long bits = flatBits(encoding);
    if (bits > Integer.SIZE) {
      throw unsupported(encoding, "for run lengths of " + bits + " bits");
    }
    return integerBytes(bits);
  }

  private static long flatBits(CompressiveEncoding encoding) {
    if (!encoding.hasFlat() || encoding.getFlat().hasData()) {
      throw unsupported(encoding, "where plain flat values belong");
    }
    long bits = encoding.getFlat().getBitsPerValue();
    return bits < 0 ? Long.MAX_VALUE : bits;
  }

  /** The bytes in a stored width, which must be whole. */
  public static int wholeBytes(long bits) {
    if (bits < 0 || bits % 8 != 0 || bits > Integer.MAX_VALUE) {
      throw new UnsupportedFeatureException("it stores values of " + bits + " bits");
    }
    return (int) (bits / 8);
  }

  /** The bytes in a stored width, which must be an integer type's. */
  public static int integerBytes(long bits) {
    if (bits != 8 && bits != 16 && bits != 32 && bits != 64) {
      throw new UnsupportedFeatureException("it stores integers of " + bits + " bits");
    }
    return (int) (bits / 8);
  }

  private static CorruptDataException mismatch(String stored, Field target) {
    return new CorruptDataException("a page holds " + stored + " for the type " + target.type());
  }

  private static UnsupportedFeatureException unsupported(
      CompressiveEncoding encoding, String usage) {
    boolean unknown =
        encoding.getCompressionCase() == CompressiveEncoding.CompressionCase.COMPRESSION_NOT_SET;
    String name =
        unknown
            ? "number " + encoding.getUnknownFields().asMap().keySet()
            : "'" + encoding.getCompressionCase().name().toLowerCase(Locale.ROOT) + "' " + usage;
    return new UnsupportedFeatureException(
        "it uses the encoding " + name + ", which Javelin does not support");
  }
}
