package dev.javelin.format.internal.expr;

import dev.javelin.format.internal.schema.LogicalType;
import dev.javelin.format.internal.text.Analysis;
import dev.javelin.format.internal.text.TermQuery;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;

/**
 * A condition on rows, with SQL's null logic, built by {@link Predicates}. Negation is pushed into
 * the leaves, so a row matches exactly when the tree of its matching leaves holds. Leaves name
 * fields by id: top-level ones or those inside structs.
 */
public sealed interface Predicate extends Serializable {

  Predicate not();

  Stream<Leaf> leaves();

  /** The parts that must all hold. */
  default List<Predicate> conjuncts() {
    return equals(new Constant(Truth.TRUE)) ? List.of() : List.of(this);
  }

  /** A test of one field. */
  sealed interface Leaf extends Predicate {
    int fieldId();

    @Override
    default Stream<Leaf> leaves() {
      return Stream.of(this);
    }
  }

  record Constant(Truth value) implements Predicate {
    @Override
    public Predicate not() {
      return new Constant(value.not());
    }

    @Override
    public Stream<Leaf> leaves() {
      return Stream.empty();
    }
  }

  /** True for the values in a set, false for other values, and {@code onNull} for nulls. */
  record InSet(int fieldId, LogicalType type, ValueSet values, Truth onNull) implements Leaf {
    @Override
    public Predicate not() {
      return new InSet(fieldId, type, values.complement(), onNull.not());
    }

    public boolean matchesNull() {
      return onNull == Truth.TRUE;
    }

    /** Whether only nullness decides, as it must for a type with no order. */
    public boolean ignoresValues() {
      return values.equals(ValueSet.ALL) || values.equals(ValueSet.NONE);
    }
  }

  /**
   * Whether a value holds some bytes, anywhere or at its end.
   *
   * @param hex the bytes, as text so that equal predicates are equal
   */
  record Contains(int fieldId, String hex, boolean atEnd, boolean negated) implements Leaf {
    @Override
    public Predicate not() {
      return new Contains(fieldId, hex, atEnd, !negated);
    }
  }

  /** Whether a text matches a query, when both are analyzed alike. */
  record HasWords(int fieldId, Analysis analysis, TermQuery query, boolean negated)
      implements Leaf {
    @Override
    public Predicate not() {
      return new HasWords(fieldId, analysis, query, !negated);
    }
  }

  /**
   * Whether a list has an item in a set. If it has none, a null item makes that unknown, so the
   * negation holds only for a list without nulls. Both are unknown for a null list.
   *
   * @param fieldId the list's
   */
  record HasItem(int fieldId, LogicalType itemType, ValueSet items, boolean negated)
      implements Leaf {
    @Override
    public Predicate not() {
      return new HasItem(fieldId, itemType, items, !negated);
    }

    /** The test of a single item, whether or not this is negated. */
    public InSet itemTest() {
      return new InSet(fieldId, itemType, items, Truth.UNKNOWN);
    }
  }

  /** AND of the parts if {@code all}, and otherwise OR. */
  record Junction(boolean all, List<Predicate> parts) implements Predicate {
    public Junction {
      parts = List.copyOf(parts);
    }

    @Override
    public Predicate not() {
      return new Junction(!all, parts.stream().map(Predicate::not).toList());
    }

    @Override
    public Stream<Leaf> leaves() {
      return parts.stream().flatMap(Predicate::leaves);
    }

    @Override
    public List<Predicate> conjuncts() {
      return all ? parts : List.of(this);
    }
  }
}
