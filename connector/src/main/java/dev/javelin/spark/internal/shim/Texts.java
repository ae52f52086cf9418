package dev.javelin.spark.internal.shim;

import org.apache.spark.sql.types.CharType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.VarcharType;

/** On Spark 3.5, {@code CHAR} and {@code VARCHAR} are no kinds of {@code StringType}. */
public final class Texts {
  private Texts() {}

  public static boolean isText(DataType type) {
    return type instanceof StringType || type instanceof CharType || type instanceof VarcharType;
  }
}
