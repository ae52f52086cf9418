package dev.javelin.format.internal.file.write;

import static java.util.Objects.requireNonNull;

import dev.javelin.format.internal.column.BinaryColumn;
import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.column.FixedColumn;
import dev.javelin.format.internal.column.FixedListColumn;
import dev.javelin.format.internal.column.NullColumn;
import dev.javelin.format.internal.column.StructColumn;
import dev.javelin.format.internal.encoding.Compressor;
import dev.javelin.format.internal.encoding.FsstEncoder;
import dev.javelin.format.internal.encoding.FsstSymbols;
import dev.javelin.format.internal.encoding.FsstTrainer;
import dev.javelin.format.internal.file.FileVersion;
import dev.javelin.format.internal.file.write.EncodingHints.Layout;
import dev.javelin.format.internal.file.write.EncodingHints.Scheme;
import dev.javelin.format.internal.proto.StructuralProto.CompressiveEncoding;
import dev.javelin.format.internal.schema.Kind;
import java.util.function.LongSupplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Picks the layout and encoding of one page of one leaf from its data and hints, and writes it. */
final class PageTask {
  /** Values this large are full-zip, so that fetching one reads nothing else. */
  static final int WIDE_VALUE = 256;

  /** Among narrow values, one larger than this would make its chunk too costly to fetch. */
  private static final int MAX_NARROW_VALUE = 64 << 10;

  /** Below this, the symbol table would cost about what it saves. */
  static final int MIN_FSST_BYTES = 8 << 10;

  /** From here a value holds enough repeats for zstd to beat FSST clearly. */
  private static final int LARGE_VALUE = 32 << 10;

  static final double WORTH_COMPRESSING = 0.9;

  /** Narrow strings get zstd unasked if that leaves no more than this share. */
  private static final double NARROW_WORTH_COMPRESSING = 0.85;

  /** Wide ones also give up being fetched alone, for this share. */
  private static final double WIDE_WORTH_CHUNKING = 0.8;

  private final Leaf leaf;
  private final EncodingHints hints;
  private final LeafLevels levels;
  private final boolean divisible;
  private final long pageLimit;
  private final Scratch scratch;
  private final PageSink sink;
  private final SparseChoice sparse;
  private final int first;
  private final int count;
  private @Nullable FsstSymbols symbols;

  PageTask(
      Leaf leaf,
      LeafLevels levels,
      boolean divisible,
      long pageLimit,
      Scratch scratch,
      PageSink sink) {
    this.leaf = leaf;
    this.levels = levels;
    this.divisible = divisible;
    this.pageLimit = pageLimit;
    this.scratch = scratch;
    this.sink = sink;
    hints = leaf.hints();
    sparse = new SparseChoice(leaf, levels, scratch);
    first = levels.first();
    count = levels.values();
  }

  /** Offers the FSST symbols that the column has so far. */
  PageTask with(@Nullable FsstSymbols known) {
    symbols = known;
    return this;
  }

  /**
   * The dictionary that these rows would have as one page, for the pages that they are cut into.
   */
  @Nullable PageDictionary findDictionary() {
    Column column = levels.leaf();
    PageDictionary found = null;
    if (column.nullCount(first, count) == count) {
      return null;
    } else if (column instanceof BinaryColumn binary) {
      found = dictionaryOf(binary);
      if (found != null && hasKeys(binary) && isBetterPlain(binary, found, Long.MAX_VALUE)) {
        return null;
      }
    } else if (column instanceof FixedColumn fixed && leaf.field().kind() != Kind.BOOL) {
      FixedSlice values = withoutNulls(fixed);
      found =
          isDictionaryField()
              ? PageDictionary.ofFixed(values, first, count, leaf, scratch)
              : discoverFixed(values, plainChoice(values));
    }
    return found == null ? null : found.withOwnKeys(count);
  }

  /**
   * Writes the page, with a dictionary that covers its rows if one is given. Returns null, having
   * written nothing, if the rows are divisible and have to be divided.
   */
  @Nullable EncodedPage encode(@Nullable PageDictionary given) {
    Column column = levels.leaf();
    if (column instanceof StructColumn struct && struct.children().isEmpty()) {
      if (levels.hasDefinition()) {
        throw leaf.refusal("is a struct without fields, which cannot be null. Give it a field");
      }
      return ConstantPages.emptyStruct();
    }
    if (isAllNull(column)) {
      return ConstantPages.allNull(levels, leaf.version(), scratch, sink);
    } else if (given != null && canUse(given)) {
      return keys(given);
    } else if (column instanceof FixedColumn fixed) {
      return fixed(fixed);
    } else if (column instanceof BinaryColumn binary) {
      return binary(binary);
    } else if (column instanceof FixedListColumn vectors) {
      if (vectors.items() instanceof NullColumn) {
        return fullZip().writeFixed(new FixedSlice(new byte[0], 0, 0, count), Encodings.nulls());
      }
      return vectors(new Vectors(vectors, first, count, leaf));
    }
    return packed(new PackedStructs(leaf, (StructColumn) column, first, count));
  }

  private boolean isAllNull(Column column) {
    if (count == 0 || column instanceof NullColumn) {
      return true;
    }
    // Early readers of 2.1 take each entry of such a page for a row.
    boolean readable =
        isAtLeast22() || levels.count() == levels.rows() || isDictionaryField() || hasKeys(column);
    return readable && column.nullCount(first, count) == count;
  }

  private static boolean hasKeys(Column column) {
    return column instanceof BinaryColumn binary && binary.dictionary() != null;
  }

  private boolean isAtLeast22() {
    return leaf.version().isAtLeast(FileVersion.V2_2);
  }

  private boolean isDictionaryField() {
    return leaf.field().type().dictionaryKey() != null;
  }

  /** A constant page stores levels plainly, so with any levels a mini-block page is smaller. */
  private boolean mayBeConstant() {
    return isAtLeast22()
        && !levels.hasDefinition()
        && !levels.hasRepetition()
        && !isDictionaryField()
        && hints.layout().isEmpty();
  }

  private FixedSlice withoutNulls(FixedColumn column) {
    FixedSlice values = FixedSlice.of(column, first, count);
    boolean[] nulls = column.nulls();
    if (nulls != null) {
      values.fillNulls(nulls, first);
    }
    return values;
  }

  private FixedChunks.Choice plainChoice(FixedSlice values) {
    return prefersFullZip(values.width(), values.width())
        ? new FixedChunks.Choice(FixedChunks.flat(values, 0), values.bytes(), count)
        : FixedChunks.choose(values, leaf, scratch);
  }

  private @Nullable EncodedPage fixed(FixedColumn column) {
    FixedSlice values = withoutNulls(column);
    if (mayBeConstant() && values.isConstant()) {
      return ConstantPages.fixed(levels, values, sink);
    }
    if (isDictionaryField()) {
      return keys(requireNonNull(PageDictionary.ofFixed(values, first, count, leaf, scratch)));
    }
    if (leaf.field().kind() == Kind.BOOL) {
      return miniBlockOnly(new FixedChunks.Booleans(values), null);
    }
    boolean zip = prefersFullZip(values.width(), values.width());
    FixedChunks.Choice choice = plainChoice(values);
    PageDictionary dictionary = discoverFixed(values, choice);
    EncodedPage page = null;
    if (dictionary != null && (zip || !isBetterSparse(dictionary, choice::bytes))) {
      page = miniBlock(keyEncoder(dictionary), dictionary);
    } else if (!zip) {
      page = miniBlock(choice.encoder(), null);
    }
    if (page != null || !mayZip(zip)) {
      return page;
    }
    return fullZip().writeFixed(values, Encodings.flat(8 * values.width()));
  }

  private @Nullable PageDictionary discoverFixed(FixedSlice values, FixedChunks.Choice plain) {
    // Looking up keys slows scans, which a modest saving on narrow values does not justify.
    double goal = plain.bytes() * hints.dictionaryRatio(values.width() < Long.BYTES ? 0.8 : 0.95);
    if (!hints.allowsDictionary() || dictionaryBytes(values, plain, 2) >= goal) {
      return null;
    }
    int limit = Math.min(ValueDictionary.MAX_DISCOVERED_ENTRIES, count / hints.divisor());
    long expected = Cardinality.estimate(values);
    if (expected > limit || dictionaryBytes(values, plain, expected) >= goal) {
      return null;
    }
    PageDictionary dictionary = PageDictionary.ofFixed(values, first, limit, leaf, scratch);
    boolean smaller =
        dictionary != null && dictionaryBytes(values, plain, dictionary.size()) < goal;
    return smaller ? dictionary : null;
  }

  private long dictionaryBytes(FixedSlice values, FixedChunks.Choice plain, long entries) {
    int keyBytes = PageDictionary.narrowestKeyBytes(entries);
    long packed = (count + 1023L) / 1024 * 128 * ValueDictionary.keyBits(entries);
    long keys = Math.min(packed, Math.min((long) count * keyBytes, plain.runs() * (keyBytes + 1)));
    // Entries are compressed about as well as the plain values would be.
    double entryBytes =
        isAtLeast22() && !values.isWord() ? (double) plain.bytes() / count : values.width();
    return keys + (long) (entries * entryBytes) + ValueDictionary.OVERHEAD_BYTES;
  }

  private @Nullable PageDictionary dictionaryOf(BinaryColumn column) {
    BinaryColumn all = column.dictionary();
    if (all != null) {
      return PageDictionary.ofUsed(column, all, first, count, leaf, scratch);
    }
    if (!hints.allowsDictionary() || column.nullCount(first, count) == count) {
      return null;
    }
    int[] keys = scratch.ints(count);
    ValueDictionary found = ValueDictionary.discover(column, first, count, 1, hints, keys);
    return found == null ? null : new PageDictionary(leaf, scratch, found.values(), keys, first);
  }

  private @Nullable EncodedPage binary(BinaryColumn column) {
    PageDictionary dictionary = dictionaryOf(column);
    if (dictionary == null) {
      return plainBinary(BinaryValues.of(column, first, count));
    }
    if (hasKeys(column) && isBetterPlain(column, dictionary, pageLimit)) {
      return plainBinary(flattened(column));
    }
    if (dictionary.size() == 1 && mayBeConstant()) {
      return ConstantPages.binary(levels, dictionary.entries(), leaf.offsetBytes(), sink);
    }
    boolean plain =
        !canUse(dictionary) || isBetterSparse(dictionary, () -> column.byteSize(first, count));
    return plain ? plainBinary(flattened(column)) : keys(dictionary);
  }

  /** Whether a sparse page, which cannot have a dictionary, is smaller all the same. */
  private boolean isBetterSparse(PageDictionary dictionary, LongSupplier plain) {
    if (!sparse.isPossible() || isDictionaryField()) {
      return false;
    }
    long plainBytes = plain.getAsLong();
    if (plainBytes >= Math.min(pageLimit, (long) WIDE_VALUE * count)) {
      return false;
    }
    ChunkEncoder keys = keyEncoder(dictionary);
    MiniBlockWriter dense = new MiniBlockWriter(levels, keys, leaf, scratch);
    return dense.plan() && sparse.beats(dense, keys, dictionary.entries().bytes(), plainBytes);
  }

  /** False for one row whose keys fit no chunks, and whose values can do without keys. */
  private boolean canUse(PageDictionary dictionary) {
    return divisible
        || isDictionaryField()
        || new MiniBlockWriter(levels, keyEncoder(dictionary), leaf, scratch).plan();
  }

  /** Whether values that repeated at first have stopped doing so. */
  private boolean isBetterPlain(BinaryColumn column, PageDictionary dictionary, long maxBytes) {
    if (isDictionaryField() || (long) dictionary.size() * hints.divisor() <= count) {
      return false;
    }
    long plainBytes = column.byteSize(first, count) - (long) Integer.BYTES * count;
    return plainBytes <= maxBytes
        && !hints.keepsDictionary(
            dictionary.size(), dictionary.entries().bytes(), count, plainBytes);
  }

  private BinaryValues flattened(BinaryColumn column) {
    BinaryColumn plain = new BinaryColumn();
    for (int row = first; row < first + count; row++) {
      plain.appendValue(
          column.bytes(), column.start(row), column.isNull(row) ? 0 : column.length(row));
    }
    return BinaryValues.of(plain, 0, count);
  }

  private @Nullable EncodedPage keys(PageDictionary dictionary) {
    if (!dictionary.fitsKeyType()) {
      if (divisible) {
        return null;
      }
      throw leaf.refusal("has a row with more distinct values than its keys can number");
    }
    return miniBlockOnly(keyEncoder(dictionary), dictionary);
  }

  private ChunkEncoder keyEncoder(PageDictionary dictionary) {
    FixedSlice keys = dictionary.keys(levels);
    return isDictionaryField()
        ? FixedChunks.choose(keys, leaf, scratch).encoder()
        : FixedChunks.chooseForKeys(keys, leaf, scratch).encoder();
  }

  private @Nullable EncodedPage plainBinary(BinaryValues values) {
    int offsetBytes = leaf.offsetBytes();
    int maxLength = values.maxLength();
    int average = values.bytes() / Math.max(1, count - levels.leaf().nullCount(first, count));
    // FSST doubles a value at worst.
    boolean zip = prefersFullZip(average, 2L * maxLength);
    Compressor.Method general = hints.general();
    boolean large = hints.choosesForWholes() && zip && maxLength > LARGE_VALUE && average > 4096;
    if (large) {
      general = compressesWell(values) ? Compressor.Method.ZSTD : null;
    }
    // FSST finds nothing where zstd does not.
    FsstEncoder fsst = general == null && !large ? trainFsst(values) : null;
    CompressiveEncoding encoding = Encodings.variable(offsetBytes);
    if (fsst != null) {
      encoding = Encodings.fsst(fsst.table(), encoding);
    }
    StringChunks strings = new StringChunks(values, fsst, leaf, scratch);
    ChunkEncoder chunks = null;
    if (!zip) {
      chunks = strings.compressedTo(NARROW_WORTH_COMPRESSING);
      chunks = chunks == null ? strings.asGiven() : chunks;
    } else if (average <= StringChunks.MAX_AVERAGE_BYTES && mayChunk(2L * maxLength)) {
      chunks = strings.compressedTo(WIDE_WORTH_CHUNKING);
    }
    EncodedPage page = chunks == null ? null : miniBlock(chunks, null);
    if (page != null) {
      return page;
    }
    if (!mayZip(zip)) {
      return null;
    }
    UnaryOperator<BinaryValues> transform = UnaryOperator.identity();
    if (fsst != null) {
      transform = batch -> batch.encoded(fsst, scratch);
    } else if (general != null && average >= WIDE_VALUE) {
      // Reference readers decompress a null's empty slot too, which only zstd accepts.
      Compressor.Method method =
          general.isZstd() || !levels.hasDefinition() ? general : Compressor.Method.ZSTD;
      transform = batch -> batch.compressed(method, scratch);
      encoding = Encodings.general(method, encoding);
    }
    return fullZip().writeVariable(values, transform, offsetBytes, encoding);
  }

  private @Nullable FsstEncoder trainFsst(BinaryValues values) {
    boolean asked = hints.asksFor(Scheme.FSST);
    if (hints.asksFor(Scheme.NONE) || values.bytes() < (asked ? 1 : MIN_FSST_BYTES)) {
      return null;
    }
    FsstTrainer trainer = scratch.fsst();
    double ratio =
        symbols == null
            ? trainer.train(values.data(), values.offsets(), values.first(), count)
            : trainer.reuseOrTrain(symbols, values.data(), values.offsets(), values.first(), count);
    double encoded = ratio * values.bytes() + FsstEncoder.TABLE_BYTES;
    boolean use = encoded < values.bytes() * WORTH_COMPRESSING || (asked && ratio < 1);
    return use ? trainer.encoder() : null;
  }

  private boolean compressesWell(BinaryValues values) {
    int parts = 4;
    int length = Math.min(16 << 10, values.bytes() / parts);
    long compressed = 0;
    for (int part = 0; part < parts; part++) {
      int start = values.start(0) + values.bytes() / parts * part;
      compressed += scratch.compressedSize(Compressor.Method.ZSTD, values.data(), start, length);
    }
    return compressed < parts * length * WORTH_COMPRESSING;
  }

  private @Nullable EncodedPage vectors(Vectors vectors) {
    int bytes = vectors.valueBytes();
    if (!vectors.canZip()) {
      if (!fitsChunk(bytes)) {
        throw leaf.refusal("has too many booleans a row for 2.1. Use file_format_version 2.2");
      }
      return miniBlockOnly(vectors, null);
    }
    boolean zip = prefersFullZip(bytes, bytes);
    EncodedPage page = zip ? null : miniBlock(compressedOnRequest(vectors), null);
    if (page != null || !mayZip(zip)) {
      return page;
    }
    return fullZip().writeFixed(vectors.zipped(scratch.values), vectors.encoding());
  }

  private @Nullable EncodedPage packed(PackedStructs structs) {
    if (!structs.isFixedWidth()) {
      return mayZip(true)
          ? fullZip()
              .writeVariable(
                  structs.variableRows(scratch),
                  UnaryOperator.identity(),
                  Integer.BYTES,
                  structs.variableEncoding())
          : null;
    }
    FixedSlice rows = structs.fixedRows(scratch);
    if (!fitsChunk(rows.width())) {
      throw leaf.refusal("is too wide a packed struct for 2.1. Use file_format_version 2.2");
    }
    CompressiveEncoding encoding = structs.fixedEncoding(rows.width());
    ChunkEncoder chunks = new FixedChunks.Flat(rows, encoding, hints.chunkBytes(leaf.version()));
    return miniBlockOnly(compressedOnRequest(chunks), null);
  }

  private ChunkEncoder compressedOnRequest(ChunkEncoder chunks) {
    Compressor.Method method = hints.general();
    return method == null ? chunks : new ChunkEncoder.Compressed(chunks, method, scratch);
  }

  private boolean fitsChunk(long valueBytes) {
    return 2 * valueBytes + 32 <= MiniBlockWriter.maxValueBytes(leaf.version());
  }

  private boolean mayChunk(long maxBytes) {
    return !prefersFullZip(0, maxBytes);
  }

  private boolean prefersFullZip(int averageBytes, long maxBytes) {
    if (!fitsChunk(maxBytes)) {
      return true;
    }
    if (hints.asksFor(Layout.MINIBLOCK) || sparse.isAsked() || levels.misreadIfZipped()) {
      return false;
    }
    return hints.asksFor(Layout.FULLZIP)
        || averageBytes >= WIDE_VALUE
        || maxBytes > 2 * MAX_NARROW_VALUE;
  }

  /**
   * Whether to write a full-zip page rather than divide the rows. Rows that Lance 7 would misread
   * in one are set apart where they can be.
   */
  private boolean mayZip(boolean preferred) {
    return !divisible || (preferred && !levels.misreadIfZipped());
  }

  private FullZipWriter fullZip() {
    return new FullZipWriter(levels, scratch, sink);
  }

  private @Nullable EncodedPage miniBlock(
      ChunkEncoder chunks, @Nullable PageDictionary dictionary) {
    MiniBlockWriter writer = new MiniBlockWriter(levels, chunks, leaf, scratch);
    boolean fits = writer.plan();
    SparseLayers layers =
        dictionary == null ? sparse.insteadOf(fits ? writer : null, chunks) : null;
    if (layers != null) {
      return SparseWriter.write(levels, layers, chunks, scratch, sink);
    }
    return fits ? writer.write(dictionary, sink) : null;
  }

  /** For values that have no full-zip form. */
  private @Nullable EncodedPage miniBlockOnly(
      ChunkEncoder chunks, @Nullable PageDictionary dictionary) {
    EncodedPage page = miniBlock(chunks, dictionary);
    if (page == null && !divisible) {
      throw leaf.refusal(
          "has a row with over 16,000 null or empty lists in a stretch, which its type cannot"
              + " store. Split the row");
    }
    return page;
  }
}
