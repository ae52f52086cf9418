package dev.javelin.examples;

import io.trino.tpch.LineItem;
import io.trino.tpch.LineItemGenerator;
import java.math.BigDecimal;
import java.sql.Date;
import java.time.LocalDate;
import java.util.stream.StreamSupport;
import org.apache.spark.api.java.function.FlatMapFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/** The {@code lineitem} table of TPC-H, as sample data. */
public final class Lineitem {
  private static final String COLUMNS =
      """
      l_orderkey bigint, l_partkey bigint, l_suppkey bigint, l_linenumber int,
      l_quantity decimal(15,2), l_extendedprice decimal(15,2), l_discount decimal(15,2),
      l_tax decimal(15,2), l_returnflag string, l_linestatus string, l_shipdate date,
      l_commitdate date, l_receiptdate date, l_shipinstruct string, l_shipmode string,
      l_comment string
      """;

  private Lineitem() {}

  /** About six million rows for each unit of {@code scale}, generated on the executors. */
  public static Dataset<Row> generate(SparkSession spark, double scale, int partitions) {
    FlatMapFunction<Long, Row> rowsOfPart =
        part ->
            StreamSupport.stream(
                    new LineItemGenerator(scale, part.intValue() + 1, partitions).spliterator(),
                    false)
                .map(Lineitem::toRow)
                .iterator();
    return spark
        .range(0, partitions, 1, partitions)
        .flatMap(rowsOfPart, Encoders.row(StructType.fromDDL(COLUMNS)));
  }

  private static Row toRow(LineItem item) {
    return RowFactory.create(
        item.getOrderKey(),
        item.getPartKey(),
        item.getSupplierKey(),
        item.getLineNumber(),
        BigDecimal.valueOf(item.getQuantity()),
        BigDecimal.valueOf(item.getExtendedPriceInCents(), 2),
        BigDecimal.valueOf(item.getDiscountPercent(), 2),
        BigDecimal.valueOf(item.getTaxPercent(), 2),
        item.getReturnFlag(),
        item.getStatus(),
        date(item.getShipDate()),
        date(item.getCommitDate()),
        date(item.getReceiptDate()),
        item.getShipInstructions(),
        item.getShipMode(),
        item.getComment());
  }

  private static Date date(int epochDay) {
    return Date.valueOf(LocalDate.ofEpochDay(epochDay));
  }
}
