package dev.javelin.format.internal.expr;

import dev.javelin.format.internal.expr.Predicate.Constant;
import dev.javelin.format.internal.expr.Predicate.Contains;
import dev.javelin.format.internal.expr.Predicate.InSet;
import dev.javelin.format.internal.expr.Predicate.Junction;
import dev.javelin.format.internal.schema.LogicalType;
import dev.javelin.format.internal.util.Wire;
import java.util.List;

/** Carries a predicate from the driver to a task. */
public final class PredicateCodec {
  private static final int CONSTANT = 0;
  private static final int IN_SET = 1;
  private static final int CONTAINS = 2;
  private static final int JUNCTION = 3;

  private PredicateCodec() {}

  public static void write(Wire.Writer out, Predicate predicate) {
    if (predicate instanceof Constant constant) {
      out.putInt(CONSTANT).putText(constant.value().name());
    } else if (predicate instanceof InSet set) {
      out.putInt(IN_SET).putInt(set.fieldId()).putText(set.type().toString());
      out.putList(set.values().boundaries(), Wire.Writer::putBytes).putText(set.onNull().name());
    } else if (predicate instanceof Contains contains) {
      out.putInt(CONTAINS).putInt(contains.fieldId()).putText(contains.hex());
      out.putFlag(contains.atEnd()).putFlag(contains.negated());
    } else {
      Junction junction = (Junction) predicate;
      out.putInt(JUNCTION).putFlag(junction.all()).putList(junction.parts(), PredicateCodec::write);
    }
  }

  public static Predicate read(Wire.Reader in) {
    return switch (in.getInt()) {
      case CONSTANT -> new Constant(Truth.valueOf(in.getText()));
      case IN_SET -> {
        int fieldId = in.getInt();
        LogicalType type = LogicalType.parse(in.getText());
        List<byte[]> boundaries = in.getList(Wire.Reader::getBytes);
        yield new InSet(fieldId, type, new ValueSet(boundaries), Truth.valueOf(in.getText()));
      }
      case CONTAINS -> new Contains(in.getInt(), in.getText(), in.getFlag(), in.getFlag());
      default -> new Junction(in.getFlag(), in.getList(PredicateCodec::read));
    };
  }
}
