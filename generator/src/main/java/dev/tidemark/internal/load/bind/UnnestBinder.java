package dev.tidemark.internal.load.bind;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.tidemark.internal.document.Node;
import dev.tidemark.internal.load.read.JsonPaths;
import dev.tidemark.internal.load.read.Schema;
import dev.tidemark.internal.model.Appends;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.Setting;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.model.Unnest;
import dev.tidemark.internal.model.UnnestSpec;
import dev.tidemark.internal.problem.BadValue;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.rules.NameRules;
import dev.tidemark.internal.syntax.Expressions;
import dev.tidemark.internal.syntax.Identifiers;
import dev.tidemark.internal.syntax.Literals;
import dev.tidemark.internal.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the array that a consumer unnests among its source's columns. */
record UnnestBinder(Descriptor source, Problems problems) {
  /** Null after an error. */
  @Nullable Unnest bind(UnnestSpec spec) {
    Schema schema = new Schema(source.columns(), true, problems);
    List<String> parts = List.of(spec.column().split("\\.", -1));
    int length = schema.lengthOfColumnIn(parts);
    ColumnRef holder =
        schema.singleOrArray(
            new Node.Scalar(String.join(".", parts.subList(0, length)), true, spec.at()), "unnest");
    if (holder == null) {
      return null;
    }
    String path =
        "$"
            + JsonPaths.of(parts.subList(length, parts.size()))
            + requireNonNullElse(spec.path(), "");
    try {
      check(spec, holder, path);
    } catch (BadValue bad) {
      bad.report(spec.at(), problems);
      return null;
    }
    Column from = holder.column();
    String name = holder.path().stream().map(Identifiers::quote).collect(joining("."));
    String origin = holder + path.substring(1);
    return new Unnest(
        holder,
        path.equals("$"),
        Expressions.userSql(
            from.isRepeated()
                ? name
                : "JSON_QUERY_ARRAY(" + name + ", " + Literals.string(path) + ")",
            List.of(),
            spec.at()),
        new Column(
            spec.as(),
            from.isRepeated() ? from.type() : from.type().withoutParameters(),
            Column.Mode.NULLABLE,
            from.fields(),
            Setting.of("One element of " + origin + "."),
            Setting.unstated(),
            from.isRepeated() ? from.collation() : null,
            from.rounding(),
            null,
            spec.at()),
        Column.described(
            spec.as() + "_offset",
            TypeKind.INT64,
            spec.at(),
            "Its position in " + origin + ", from 0."));
  }

  private void check(UnnestSpec spec, ColumnRef holder, String path) {
    Column from = holder.column();
    boolean holdsJson =
        !from.isRepeated()
            && (from.kind() == TypeKind.JSON
                || (from.kind() == TypeKind.STRING && spec.path() != null));
    if (from.isRepeated() && !path.equals("$")) {
      throw new BadValue(
          "'" + holder + "' is an array itself, so it takes no path",
          "unnest it, and read inside its elements in 'select'");
    }
    if (!from.isRepeated() && !holdsJson) {
      throw new BadValue(
          "'" + holder + "' is " + from.typeName() + ", which is no array",
          from.kind() == TypeKind.STRING
              ? "if it holds JSON, write unnest: {column: " + holder + ", path: " + path + "}"
              : "name an array, or make one in a computed column");
    }
    if (!JsonPaths.VALID.matcher(path).matches()) {
      throw new BadValue(
          "'" + path + "' is not a path that JSON_QUERY_ARRAY takes",
          "write it like $.items or $.carts[0].items");
    }
    for (String name : List.of(spec.as(), NameRules.column(spec.as() + "_offset"))) {
      if (Column.find(source.columns(), name) != null
          || Column.find(source.addedColumns(), name) != null
          || Text.lower(name).matches("t|tidemark_.*|" + Appends.COMMITTED_AT)) {
        throw new BadValue(
            "the name '" + name + "' is taken", "give the element another name with 'as'");
      }
    }
  }

  /** The values of a generated target, with the element and its position in place of the array. */
  static List<BoundConsumer.Copied> inPlaceOfArray(
      Unnest unnest, List<BoundConsumer.Copied> whole) {
    List<BoundConsumer.Copied> elements =
        unnest.columns().stream().map(each -> new BoundConsumer.Copied(each, each)).toList();
    List<BoundConsumer.Copied> copies = new ArrayList<>();
    for (BoundConsumer.Copied each : whole) {
      if (each.from().isNamed(unnest.holder().root())) {
        Stream.ofNullable(
                unnest.fillsHolder()
                    ? without(each.target(), unnest.holder().path())
                    : each.target())
            .forEach(rest -> copies.add(new BoundConsumer.Copied(rest, each.from())));
        copies.addAll(elements);
      } else {
        copies.add(each);
      }
    }
    return Stream.concat(copies.stream(), elements.stream()).distinct().toList();
  }

  /** Null if nothing is left of the column. The path starts with its name. */
  private static @Nullable Column without(Column column, List<String> path) {
    if (!column.isNamed(path.get(0))) {
      return column;
    }
    List<Column> fields =
        path.size() == 1
            ? List.of()
            : column.fields().stream()
                .flatMap(field -> Stream.ofNullable(without(field, path.subList(1, path.size()))))
                .toList();
    return fields.isEmpty() ? null : column.withFields(fields);
  }
}
