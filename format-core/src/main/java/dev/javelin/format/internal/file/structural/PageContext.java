package dev.javelin.format.internal.file.structural;

import dev.javelin.format.error.CorruptDataException;
import dev.javelin.format.error.UnsupportedFeatureException;
import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.column.Columns;
import dev.javelin.format.internal.encoding.Decoders;
import dev.javelin.format.internal.encoding.DictionaryValues.Dictionary;
import dev.javelin.format.internal.encoding.Slice;
import dev.javelin.format.internal.encoding.ValueDecoder;
import dev.javelin.format.internal.file.ByteWindow;
import dev.javelin.format.internal.file.Extent;
import dev.javelin.format.internal.file.FileReader;
import dev.javelin.format.internal.proto.ContainerProto.Page;
import dev.javelin.format.internal.proto.StructuralProto.MiniBlockLayout;
import dev.javelin.format.internal.proto.StructuralProto.PageLayout;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.LogicalType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToLongFunction;

/** What the pages of one column share while it is read. */
final class PageContext {
  private static final int DICTIONARY_STEP = 1 << 16;
  private static final int MAX_ENTRIES_PER_BYTE = 4096;

  private record DictionaryKey(Extent stored, long size, LogicalType type) {}

  final FileReader file;
  final Field field;
  final ByteWindow window;
  final Decoders decoders;

  /**
   * The last of each type, whether or not the cache has room: pages share a dictionary, and a
   * closed page opens again.
   */
  private final Map<Class<?>, Map.Entry<Object, Object>> lastLoaded = new HashMap<>(2);

  PageContext(FileReader file, Field field) {
    this.file = file;
    this.field = field;
    this.window = file.window();
    this.decoders = new Decoders(field, this::packedTargets, file.decompressor());
  }

  PageReader open(Page page, PageLayout layout, LeafPath path) {
    int rows = (int) page.getLength();
    return switch (layout.getLayoutCase()) {
      case MINI_BLOCK_LAYOUT -> MiniBlockPage.of(this, path, page, layout.getMiniBlockLayout());
      case FULL_ZIP_LAYOUT -> new FullZipPage(this, path, page, layout.getFullZipLayout(), rows);
      case CONSTANT_LAYOUT -> new ConstantPage(this, path, page, layout.getConstantLayout());
      case BLOB_LAYOUT -> new BlobPage(this, path, page, layout.getBlobLayout());
      case SPARSE_LAYOUT -> new SparsePage(this, path, page, layout.getSparseLayout());
      case LAYOUT_NOT_SET ->
          throw new UnsupportedFeatureException(
              "it uses the page layout number %s, which Javelin does not support"
                  .formatted(layout.getUnknownFields().asMap().keySet()));
    };
  }

  /** Starts fetching buffers, unless what they parse to is cached under {@code key}. */
  void request(Object key, List<Extent> buffers) {
    if (file.readAhead().isAsynchronous()
        && lastLoaded.values().stream().noneMatch(last -> last.getKey().equals(key))
        && !file.isCached(key)) {
      buffers.stream().filter(buffer -> !window.covers(buffer)).forEach(file.readAhead()::request);
    }
  }

  /** What some buffers parse to, from the cache if it is there. */
  <T> T load(
      Object key,
      Class<T> type,
      List<Extent> buffers,
      Function<List<byte[]>, T> parse,
      ToLongFunction<T> bytes) {
    Map.Entry<Object, Object> last = lastLoaded.get(type);
    if (last != null && last.getKey().equals(key)) {
      return type.cast(last.getValue());
    }
    T loaded =
        file.cached(key, type, () -> parse.apply(buffers.stream().map(this::take).toList()), bytes);
    lastLoaded.put(type, Map.entry(key, loaded));
    return loaded;
  }

  private byte[] take(Extent buffer) {
    boolean atHand = !file.readAhead().isRequested(buffer) && window.covers(buffer);
    return atHand ? window.peek(buffer) : file.readAhead().take(buffer);
  }

  void requestDictionary(Extent stored, MiniBlockLayout layout) {
    request(dictionaryKey(stored, layout), List.of(stored));
  }

  Dictionary dictionary(Extent stored, MiniBlockLayout layout) {
    return load(
        dictionaryKey(stored, layout),
        Dictionary.class,
        List.of(stored),
        buffers -> decodeDictionary(buffers.get(0), layout),
        dictionary -> dictionary.values().retainedBytes());
  }

  private DictionaryKey dictionaryKey(Extent stored, MiniBlockLayout layout) {
    return new DictionaryKey(stored, layout.getNumDictionaryItems(), field.type());
  }

  private Dictionary decodeDictionary(byte[] stored, MiniBlockLayout layout) {
    if (!field.children().isEmpty()) {
      throw new UnsupportedFeatureException("it has a dictionary of structs");
    }
    int count = count(layout.getNumDictionaryItems(), stored);
    ValueDecoder decoder = decoders.values(layout.getDictionary(), true);
    if (decoder.bufferCount() != 1) {
      throw new UnsupportedFeatureException("it has a dictionary of lists with null items");
    }
    decoder.load(Slice.block(stored), count);
    Column values = Columns.create(field);
    for (int from = 0; from < count; from += Math.min(DICTIONARY_STEP, count - from)) {
      decoder.append(from, Math.min(DICTIONARY_STEP, count - from), values);
    }
    return Dictionary.of(values);
  }

  /** A stored count of distinct values, checked against the bytes that hold them. */
  static int count(long claimed, byte[] stored) {
    long most = Math.max(DICTIONARY_STEP, (long) stored.length * MAX_ENTRIES_PER_BYTE);
    if (claimed < 0 || claimed > Math.min(most, Integer.MAX_VALUE / 8)) {
      throw new CorruptDataException(
          "a buffer of %d bytes claims %d entries".formatted(stored.length, claimed));
    }
    return (int) claimed;
  }

  /** Children without ids, as in a blob descriptor, are matched by position. */
  private int[] packedTargets(int storedCount) {
    List<Field> wanted = field.children();
    boolean byPosition = wanted.isEmpty() || wanted.get(0).id() == Field.NO_ID;
    List<Field> stored =
        byPosition ? List.of() : file.schema().byId(field.id()).map(Field::children).orElse(wanted);
    if (!byPosition && stored.size() != storedCount) {
      throw new CorruptDataException(
          "a packed struct has %d children, not %d".formatted(storedCount, stored.size()));
    }
    List<Integer> ids = wanted.stream().map(Field::id).toList();
    int[] targets = new int[storedCount];
    for (int i = 0; i < storedCount; i++) {
      targets[i] = byPosition ? (i < wanted.size() ? i : -1) : ids.indexOf(stored.get(i).id());
    }
    return targets;
  }
}
