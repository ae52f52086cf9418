package dev.javelin.format.internal.write;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.internal.commit.MapChanges;
import dev.javelin.format.internal.commit.Project;
import dev.javelin.format.internal.commit.Rules;
import dev.javelin.format.internal.file.FileVersion;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Kind;
import dev.javelin.format.internal.schema.LogicalType;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.internal.schema.WiderTypes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Collects changes to a schema, for one commit: a {@link Project}, unless they widen. Each step
 * sees the ones before it, and is refused at once if it is not valid.
 *
 * <p>A path names a field from the top level down. It enters a list by {@code element} and a map by
 * {@code key} or {@code value}.
 */
public final class SchemaChange {
  /** The field metadata key under which Spark keeps a column's comment. */
  private static final String COMMENT = "comment";

  private final FileVersion fileVersion;
  private final Schema before;
  private Schema schema;
  private int nextId;

  /** Starts from the schema of the version that the commit will have read. */
  public SchemaChange(Manifest read) {
    fileVersion = read.fileVersion();
    before = read.schema();
    schema = before;
    nextId = read.maxFieldId() + 1;
  }

  /** The schema after the steps so far. */
  public Schema schema() {
    return schema;
  }

  /** The operation that makes all steps visible at once. */
  public Project toOperation() {
    // Only now, since one hint may be valid only beside another.
    Set<Field> untouched = Set.copyOf(before.fields());
    checkWritable(
        new Schema(schema.fields().stream().filter(f -> !untouched.contains(f)).toList()));
    return new Project(schema);
  }

  /**
   * Adds a field as the last of a struct, or of the table if the path is empty. It must be nullable
   * or have a default.
   */
  public SchemaChange add(List<String> parentPath, Field field) {
    if (Rules.defaultOf(field).isEmpty()) {
      Project.requireNullable(field);
    }
    int parentId = parentPath.isEmpty() ? Field.NO_ID : resolve(parentPath).id();
    checkReshapable(parentId);
    checkName(parentId, Field.NO_ID, field.name());
    String parent = parentPath.isEmpty() ? "" : schema.nameOf(parentId) + ".";
    Field ready = StorableSchemas.ready(StorableSchemas.withoutIds(field), parent, fileVersion);
    Schema numbered = Schema.of(ready).withIdsFrom(nextId);
    checkWritable(numbered);
    nextId = numbered.maxId() + 1;
    return editChildren(parentId, fields -> fields.add(numbered.field(0)));
  }

  /** Gives a field another name. Its data and indexes follow it. */
  public SchemaChange rename(List<String> path, String name) {
    Field field = resolve(path);
    checkReshapable(parentOf(field));
    checkName(parentOf(field), field.id(), name);
    return replace(field.withName(name));
  }

  /** Drops a field, and the indexes on it. */
  public SchemaChange drop(List<String> path) {
    Field field = resolve(path);
    checkReshapable(parentOf(field));
    checkNotKey(field, "drop");
    if (childrenOf(parentOf(field)).size() == 1) {
      throw refusal(
          "drop '%s': it is the only field there. Add another first, or drop what holds it"
              .formatted(schema.nameOf(field.id())));
    }
    return editChildren(parentOf(field), fields -> fields.remove(field));
  }

  /** Moves a field behind one of its siblings, or to the front if that is null. */
  public SchemaChange move(List<String> path, @Nullable String after) {
    Field field = resolve(path);
    checkReshapable(parentOf(field));
    Field anchor =
        after == null ? null : new Schema(childrenOf(parentOf(field))).resolve(List.of(after));
    if (field.equals(anchor)) {
      return this;
    }
    return editChildren(
        parentOf(field),
        fields -> {
          fields.remove(field);
          fields.add(anchor == null ? 0 : fields.indexOf(anchor) + 1, field);
        });
  }

  /** Allows nulls in a field, or forbids them, for which the commit needs an audit of the rows. */
  public SchemaChange setNullable(List<String> path, boolean nullable) {
    Field field = resolve(path);
    if (field.nullable() == nullable) {
      return this;
    }
    String name = schema.nameOf(field.id());
    if (!nullable) {
      // Lance cannot write a required field, and so cannot compact it, beneath a null.
      if (field.kind() == Kind.NULL
          || schema.pathTo(parentOf(field)).stream()
              .anyMatch(up -> up.kind() != Kind.STRUCT || up.nullable() || up.isBlob())) {
        throw refusal(
            ("make '%s' required: it is void, or lies in a list, a map or a nullable struct. Make"
                    + " the structs above it required first")
                .formatted(name));
      }
      return replace(field.withNullable(false));
    }
    checkNotKey(field, "allow nulls in");
    List<Field> above = schema.pathTo(parentOf(field));
    boolean isMapKey =
        above.size() > 1
            && above.get(above.size() - 2).kind() == Kind.MAP
            && childrenOf(parentOf(field)).indexOf(field) == 0;
    if (isMapKey || above.stream().anyMatch(Field::isPacked)) {
      throw refusal(
          "allow nulls in '%s': map keys and packed fields cannot hold them".formatted(name));
    }
    return replace(field.withNullable(true));
  }

  /**
   * Gives a field the type of another, which must hold all its values. A void field also takes the
   * other's children and metadata.
   */
  public SchemaChange widen(List<String> path, Field wanted) {
    Field field = resolve(path);
    if (field.type().equals(wanted.type()) && wanted.children().isEmpty()) {
      return this;
    }
    String name = schema.nameOf(field.id());
    if (!WiderTypes.allows(field.type(), wanted.type())) {
      throw notWider(name, field.type().toString(), wanted.type().toString());
    }
    if (schema.pathTo(field.id()).stream().anyMatch(above -> above.isPacked() || above.isBlob())) {
      throw refusal("widen '%s': it lies in a packed struct or a blob".formatted(name));
    }
    Field widened = field.withType(wanted.type());
    if (field.kind() == Kind.NULL) {
      Map<String, String> metadata = new HashMap<>(wanted.metadata());
      metadata.putAll(field.metadata());
      widened =
          widened
              .withNullable(true)
              .withMetadata(metadata)
              .withChildren(StorableSchemas.withoutIds(wanted).children());
    }
    String parent = name.substring(0, name.length() - field.name().length());
    Schema numbered =
        Schema.of(StorableSchemas.ready(widened, parent, fileVersion)).withIdsFrom(nextId);
    nextId = Math.max(nextId, numbered.maxId() + 1);
    return replace(numbered.field(0));
  }

  /** The refusal of a change of type that could lose values. */
  public static InvalidInputException notWider(String name, String from, String to) {
    return refusal(
        ("change '%s' from %s to %s: a type can only be widened. Add a column of the new type, fill"
                + " it with an update, then drop the old one and rename the new")
            .formatted(name, from, to));
  }

  /** Whether a stored field has got another type, which takes more than a {@link Project}. */
  public boolean widens() {
    Map<Integer, LogicalType> types =
        before.flatten().collect(Collectors.toMap(Field::id, Field::type));
    return schema.flatten().anyMatch(f -> !types.getOrDefault(f.id(), f.type()).equals(f.type()));
  }

  /** Sets a field's comment, or removes it if that is null. */
  public SchemaChange comment(List<String> path, @Nullable String comment) {
    return fieldMetadata(path, MapChanges.of(Collections.singletonMap(COMMENT, comment)));
  }

  /** Changes a field's metadata, except for what decides how its stored values are read. */
  public SchemaChange fieldMetadata(List<String> path, MapChanges changes) {
    Field field = resolve(path);
    Field changed = field.withMetadata(changes.applyTo(field.metadata()));
    if (changed.isBlob() != field.isBlob() || changed.isPacked() != field.isPacked()) {
      throw refusal(
          "change how '%s' is stored: that would rewrite its data. Add a new column instead"
              .formatted(schema.nameOf(field.id())));
    }
    return replace(changed);
  }

  /** Declares the unenforced primary key, in order; no paths at all remove it. */
  public SchemaChange primaryKey(List<List<String>> paths) {
    MapChanges unset = MapChanges.removing(List.of(Field.PRIMARY_KEY, Field.PRIMARY_KEY_POSITION));
    for (Field old : schema.flatten().filter(SchemaChange::isKey).toList()) {
      replace(old.withMetadata(unset.applyTo(old.metadata())));
    }
    for (int i = 0; i < paths.size(); i++) {
      Field field = resolve(paths.get(i));
      if (isKey(field)
          || !field.children().isEmpty()
          || schema.pathTo(field.id()).stream().anyMatch(f -> f.nullable() || f.kind().isList())) {
        throw refusal(
            ("put '%s' in the primary key. Name each column once, and choose required columns of"
                    + " simple types that lie in no list, map or nullable struct")
                .formatted(schema.nameOf(field.id())));
      }
      replace(
          field
              .withMetadata(Field.PRIMARY_KEY, "true")
              .withMetadata(Field.PRIMARY_KEY_POSITION, Integer.toString(i + 1)));
    }
    return this;
  }

  /** The field at a path, after the steps so far. */
  public Field resolve(List<String> path) {
    Field field = schema.resolve(path.subList(0, Math.min(1, path.size())));
    for (String name : path.subList(1, path.size())) {
      field = child(field, name);
    }
    return field;
  }

  /** Refuses metadata that would make the next write fail, or that no table may store. */
  private void checkWritable(Schema columns) {
    FragmentWriter.check(columns, fileVersion);
    StoredMetadata.checkAdded(before, columns);
  }

  private static Field child(Field parent, String name) {
    if (parent.kind() == Kind.MAP) {
      List<Field> entry = parent.child(0).children();
      int position = List.of("key", "value").indexOf(name.toLowerCase(Locale.ROOT));
      return position >= 0 && position < entry.size()
          ? entry.get(position)
          : child(parent.child(0), name);
    }
    if (parent.kind() == Kind.FIXED_LIST && parent.children().isEmpty()) {
      throw refusal(
          "change the items of the vector '%s'. Add a new column".formatted(parent.name()));
    }
    if (parent.kind() != Kind.STRUCT && parent.children().size() == 1) {
      Field item = parent.child(0);
      boolean named = name.equalsIgnoreCase("element") || name.equalsIgnoreCase(item.name());
      return named ? item : child(item, name);
    }
    return Schema.of(parent).resolve(List.of(parent.name(), name));
  }

  private int parentOf(Field field) {
    List<Field> path = schema.pathTo(field.id());
    return path.size() == 1 ? Field.NO_ID : path.get(path.size() - 2).id();
  }

  private List<Field> childrenOf(int parentId) {
    return schema.byId(parentId).map(Field::children).orElse(schema.fields());
  }

  /** Only the table and plain structs can gain, lose, rename or reorder fields. */
  private void checkReshapable(int parentId) {
    List<Field> path = schema.pathTo(parentId);
    if (path.isEmpty()) {
      return;
    }
    Field parent = path.get(path.size() - 1);
    boolean isMapEntry = path.size() > 1 && path.get(path.size() - 2).kind() == Kind.MAP;
    if (parent.kind() != Kind.STRUCT
        || isMapEntry
        || path.stream().anyMatch(field -> field.isPacked() || field.isBlob())) {
      throw refusal(
          "change the fields of '%s': only a struct that is not packed allows that"
              .formatted(schema.nameOf(parentId)));
    }
  }

  private void checkName(int parentId, int fieldId, String name) {
    if (name.isEmpty()) {
      throw refusal("give a column an empty name");
    }
    if (parentId == Field.NO_ID) {
      StorableSchemas.checkColumnName(name);
    }
    for (Field sibling : childrenOf(parentId)) {
      if (sibling.id() != fieldId && sibling.name().equalsIgnoreCase(name)) {
        throw refusal(
            "use the name '%s': column '%s' exists".formatted(name, schema.nameOf(sibling.id())));
      }
    }
  }

  private void checkNotKey(Field field, String action) {
    if (field.flatten().anyMatch(SchemaChange::isKey)) {
      throw refusal(
          "%s '%s': it belongs to the primary key. Change the key first"
              .formatted(action, schema.nameOf(field.id())));
    }
  }

  private static boolean isKey(Field field) {
    return field.isPrimaryKey() || field.metadata().containsKey(Field.PRIMARY_KEY_POSITION);
  }

  private SchemaChange replace(Field changed) {
    return editChildren(
        parentOf(changed),
        fields -> fields.replaceAll(field -> field.id() == changed.id() ? changed : field));
  }

  private SchemaChange editChildren(int parentId, Consumer<List<Field>> edit) {
    List<Field> children = new ArrayList<>(childrenOf(parentId));
    edit.accept(children);
    Optional<Field> parent = schema.byId(parentId);
    if (parent.isPresent()) {
      return replace(parent.get().withChildren(children));
    }
    schema = schema.withFields(children);
    return this;
  }

  private static InvalidInputException refusal(String message) {
    return new InvalidInputException("Cannot " + message + ".");
  }
}
