package dev.tidemark.internal.load.read;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.tidemark.internal.document.Node;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.Erasure;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Risk;
import dev.tidemark.internal.model.UserSql;
import dev.tidemark.internal.problem.BadValue;
import dev.tidemark.internal.problem.Location;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.syntax.Expressions;
import dev.tidemark.internal.syntax.Identifiers;
import dev.tidemark.internal.syntax.Reads;
import dev.tidemark.internal.syntax.Token;
import dev.tidemark.internal.syntax.Tokens;
import dev.tidemark.internal.syntax.UnerasedRows;
import dev.tidemark.internal.text.Suggestions;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the user's SQL expressions, and gives each {@code ref()} its table's full name. */
record UserSqlReader(Naming naming, Set<Risk> accepted, Problems problems) {
  /** The rule refuses an expression that doesn't suit its place. */
  @Nullable UserSql read(Node.@Nullable Scalar scalar, UnaryOperator<String> rule) {
    try {
      return scalar == null
          ? null
          : resolve(rule.apply(Expressions.contained(scalar.text())), scalar.at());
    } catch (BadValue bad) {
      bad.report(requireNonNull(scalar).at(), problems);
      return null;
    }
  }

  /**
   * The erasure by a described list, and by production's own if this environment must obey that.
   */
  List<Erasure> erasures(ColumnRef key, String list, Location at) {
    return naming.catalog() == null
        ? List.of(Catalog.erasure(key, described(list), false, at))
        : naming.catalog().erasures(key, described(list), at);
  }

  private UserSql resolve(String sql, Location at) {
    Tokens tokens = new Tokens(sql);
    List<ObjectName> lookups = new ArrayList<>();
    StringBuilder out = new StringBuilder();
    int copied = 0;
    Token previous = tokens.peek();
    while (!tokens.isAtEnd()) {
      Token token = tokens.peek();
      if (token.is("ref") && tokens.peek(1).is("(") && !previous.is(".")) {
        if (tokens.peek(2).kind() != Token.Kind.STRING || !tokens.peek(3).is(")")) {
          throw new BadValue("ref takes one table name in quotes", "write ref('mart.fx')");
        }
        ObjectName table = described(tokens.peek(2).value());
        Catalog catalog = naming.catalog();
        ObjectName actual = catalog == null ? table : requireNonNull(catalog.tables().get(table));
        lookups.add(actual);
        out.append(sql, copied, token.start())
            .append(unerased(table, actual, tokens.peek(4), lookups));
        copied = tokens.peek(3).end();
      } else if (token.isName()
          && !previous.is(".")
          && !previous.is("FROM")
          && !previous.is("JOIN")
          && isCall(tokens)) {
        Stream.ofNullable(called(path(tokens), at)).forEach(lookups::add);
      } else if (token.isName()
          && (previous.is("FROM") || previous.is("JOIN") || previous.is(","))) {
        ObjectName table = namedDirectly(path(tokens), !previous.is(","), at);
        Stream.ofNullable(table).forEach(lookups::add);
        if (table != null
            && naming.catalog() != null
            && naming.catalog().erasing().containsKey(table)) {
          throw new BadValue(
              "this SQL would see the erased rows of " + table.brief(),
              "write ref('" + table.brief() + "'), which leaves them out");
        }
      }
      previous = tokens.next();
    }
    return Expressions.userSql(
        out.append(sql, copied, sql.length()).toString(), List.copyOf(lookups), at);
  }

  /** The dotted name that starts at the next token. A project id may hold dashes. */
  private static String path(Tokens tokens) {
    return IntStream.range(0, pathLength(tokens))
        .mapToObj(i -> tokens.peek(i).value())
        .collect(joining());
  }

  private static int pathLength(Tokens tokens) {
    int length = 1;
    while (tokens.peek(length).start() == tokens.peek(length - 1).end()
        && (tokens.peek(length).isName()
            || tokens.peek(length).is(".")
            || tokens.peek(length).is("-")
            || tokens.peek(length).kind() == Token.Kind.NUMBER)) {
      length++;
    }
    return length;
  }

  private static boolean isCall(Tokens tokens) {
    return tokens.peek(pathLength(tokens)).is("(");
  }

  /**
   * Warns of a function in a dataset that moves. Until the datasets are known, its name is returned
   * as a lookup, so that the file is read again.
   */
  private @Nullable ObjectName called(String path, Location at) {
    ObjectName function;
    try {
      function = naming.tableOrShards(path);
    } catch (BadValue builtIn) {
      return null;
    }
    Catalog catalog = naming.catalog();
    if (catalog != null && catalog.movable().contains(function.datasetName())) {
      Risk.FIXED_TABLE_NAME.warn(
          accepted,
          problems,
          at,
          "this SQL calls %s in every environment, although an environment moves that dataset"
              .formatted(function.brief()),
          "keep the function in a dataset that all environments share");
    }
    return catalog == null ? function : null;
  }

  /** What stands for a table in a lookup: its name, or else its rows that are not erased. */
  private String unerased(
      ObjectName written, ObjectName actual, Token next, List<ObjectName> lookups) {
    Catalog catalog = naming.catalog();
    Descriptor table = catalog == null ? null : catalog.erasing().get(written);
    if (catalog == null || table == null) {
      return Identifiers.quote(actual);
    }
    List<Erasure> erasures =
        table.erasures().stream()
            .flatMap(
                each ->
                    catalog
                        .erasures(
                            each.key(),
                            requireNonNullElse(catalog.find(each.list(), false), each.list()),
                            each.keys().at())
                        .stream())
            .toList();
    erasures.forEach(each -> lookups.add(each.list()));
    return UnerasedRows.of(table, erasures)
        + (next.is("AS") || Reads.canBeAlias(next)
            ? ""
            : " AS " + Identifiers.quote(written.baseName()));
  }

  /** A table's name as the descriptors have it. */
  private ObjectName described(String name) {
    ObjectName written = naming.tableOrShards(name);
    Catalog catalog = naming.catalog();
    if (catalog == null) {
      return written;
    }
    ObjectName found = catalog.find(written, !written.brief().equals(name));
    if (found == null) {
      String closest =
          Suggestions.closest(
              name, catalog.tables().keySet().stream().map(ObjectName::brief).toList());
      throw new BadValue(
          "no descriptor has the table '" + name + "'",
          closest != null
              ? "did you mean '" + closest + "'?"
              : "describe it, with managed: false if someone else owns it");
    }
    return found;
  }

  /** After a comma, a dotted name is more often a field, so only a described table counts there. */
  private @Nullable ObjectName namedDirectly(String path, boolean afterFrom, Location at) {
    ObjectName written;
    try {
      written = naming.tableOrShards(path);
    } catch (BadValue notATable) {
      return null;
    }
    Catalog catalog = naming.catalog();
    if (catalog == null) {
      return written;
    }
    ObjectName found = catalog.find(written, !written.brief().equals(path));
    ObjectName table = requireNonNullElse(found, written);
    boolean isTable =
        found != null
            || (afterFrom
                && catalog.tables().keySet().stream()
                    .anyMatch(each -> each.datasetName().equals(table.datasetName())));
    if (isTable && catalog.movable().contains(table.datasetName())) {
      Risk.FIXED_TABLE_NAME.warn(
          accepted,
          problems,
          at,
          "this SQL reads %s in every environment, although an environment moves that dataset"
              .formatted(table.brief()),
          (found == null ? "describe that table, and " : "")
              + "write ref('"
              + table.brief()
              + "')");
    }
    return isTable
            || (afterFrom && !written.dataset().equals("t") && path.split("\\.", -1).length > 2)
        ? table
        : null;
  }
}
