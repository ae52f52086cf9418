package dev.javelin.format.internal.index.text;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.protobuf.InvalidProtocolBufferException;
import dev.javelin.format.internal.index.IndexBuilder;
import dev.javelin.format.internal.manifest.IndexMetadata;
import dev.javelin.format.internal.proto.TextIndexProto.TextDetails;
import dev.javelin.format.internal.text.Analysis;

/** What the manifest says of a text index's segment. It stands in for files that cannot be read. */
final class InvertedDetails {
  private static final String URL = "/lance.table.InvertedIndexDetails";

  private InvertedDetails() {}

  static IndexBuilder.Details of(Analysis analysis, PostingFormat format) {
    TextDetails.Builder details =
        TextDetails.newBuilder()
            .setTokenizer(analysis.tokenizer().storedName())
            .setLanguage('"' + analysis.language().storedName() + '"')
            .setPositions(format.hasPositions())
            .setLowerCase(analysis.lowerCase())
            .setStem(analysis.stem())
            .setRemoveStopWords(analysis.removeStopWords())
            .setAsciiFolding(analysis.asciiFolding())
            .setMinNgram(analysis.minNgram())
            .setMaxNgram(analysis.maxNgram())
            .setPrefixOnly(analysis.prefixOnly())
            .setBlockSize(format.blockSize())
            .setPostingFormat(format.version());
    if (analysis.maxTokenLength() > 0) {
      details.setMaxTokenLength(analysis.maxTokenLength());
    }
    return new IndexBuilder.Details(URL, details.build().toByteArray(), format.version());
  }

  /** All but a user's own stop words. */
  static TextLayout layoutOf(IndexMetadata index) {
    TextDetails details;
    try {
      details = TextDetails.parseFrom(index.details());
    } catch (InvalidProtocolBufferException e) {
      throw TextLayout.unknown("unreadable details");
    }
    if (!details.hasTokenizer() || details.getGranularity() != 0) {
      throw TextLayout.unknown("no tokenizer for whole rows");
    }
    ObjectNode params =
        TextLayout.JSON
            .createObjectNode()
            .put("lance_tokenizer", "text")
            .put("base_tokenizer", details.getTokenizer())
            .put("language", details.getLanguage().replace("\"", ""))
            .put(TextKind.WITH_POSITION, details.getPositions())
            .put(
                "max_token_length",
                details.hasMaxTokenLength() ? details.getMaxTokenLength() : null)
            .put("lower_case", details.getLowerCase())
            .put("stem", details.getStem())
            .put("remove_stop_words", details.getRemoveStopWords())
            .put("ascii_folding", details.getAsciiFolding())
            .put("min_ngram_length", details.getMinNgram())
            .put("max_ngram_length", details.getMaxNgram())
            .put("prefix_only", details.getPrefixOnly());
    boolean wide = details.getBlockSize() == PostingFormat.WIDE_BLOCK;
    if (wide) {
      params.put("block_size", PostingFormat.WIDE_BLOCK);
    }
    int version = wide ? PostingFormat.LAST_VERSION : index.formatVersion() < 2 ? 1 : 2;
    return new TextLayout(
        params.toString(),
        new PostingFormat(version, details.getPositions()),
        index.formatVersion() == 0);
  }
}
