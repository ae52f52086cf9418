package dev.javelin.format.internal.change;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.internal.blob.BlobReferences;
import dev.javelin.format.internal.column.Batch;
import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.column.FixedColumn;
import dev.javelin.format.internal.scan.MetadataColumn;
import dev.javelin.format.internal.scan.ScanSpec;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Kind;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.internal.write.RowFeed;
import java.util.ArrayList;
import java.util.List;

/** An update given as rows of {@code _rowaddr} and the new values of some columns. */
public final class AddressedUpdate {
  private static final Field ADDRESS = MetadataColumn.ROW_ADDRESS.field();

  private AddressedUpdate() {}

  /** The input's columns other than the address, which it must have. */
  public static Schema valuesOf(Schema input) {
    List<Field> values = new ArrayList<>(input.fields());
    boolean addressed =
        values.removeIf(
            field ->
                field.name().equals(ADDRESS.name())
                    && (field.kind() == Kind.UINT64 || field.kind() == Kind.INT64));
    if (!addressed || values.isEmpty()) {
      throw new InvalidInputException(
          "An update needs the 64-bit column _rowaddr, from a scan of the version being updated,"
              + " and at least one column of new values.");
    }
    return new Schema(values);
  }

  /** Writes every row of the feed; if it fails, it leaves no file. */
  public static RowChanges write(UpdateContext context, RowFeed feed) {
    Schema assigned = BlobReferences.mark(context.assigned());
    List<Field> fields = new ArrayList<>(assigned.fields());
    fields.add(ADDRESS);
    Batch batch = new Batch(new Schema(fields));
    int width = fields.size() - 1;
    long[] addresses = new long[ScanSpec.DEFAULT_BATCH_ROWS];
    RowChangeWriter writer = new RowChangeWriter(context);
    try {
      for (; feed.fill(batch, addresses.length); batch.clear()) {
        FixedColumn column = (FixedColumn) batch.column(width);
        if (column.nullCount(0, batch.rowCount()) > 0) {
          throw new InvalidInputException("An update's _rowaddr is null. Append new rows instead.");
        }
        for (int row = 0; row < batch.rowCount(); row++) {
          addresses[row] = column.getLong(row);
        }
        List<Column> values = batch.columns().subList(0, width);
        writer.update(addresses, new Batch(assigned, values, batch.rowCount()));
      }
      return writer.finish();
    } catch (RuntimeException e) {
      writer.abort();
      throw e;
    }
  }
}
