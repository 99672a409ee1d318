package dev.tidemark.internal.syntax;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.DatasetName;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.text.Text;
import java.util.Collection;
import java.util.Set;
import java.util.stream.Stream;

/** The one writer of identifiers. */
public final class Identifiers {
  private static final Set<String> RESERVED =
      Set.of(
          """
          ALL AND ANY ARRAY AS ASC ASSERT_ROWS_MODIFIED AT BETWEEN BY CASE CAST COLLATE CONTAINS \
          CREATE CROSS CUBE CURRENT DEFAULT DEFINE DESC DISTINCT ELSE END ENUM ESCAPE EXCEPT \
          EXCLUDE EXISTS EXTRACT FALSE FETCH FOLLOWING FOR FROM FULL GRAPH_TABLE GROUP GROUPING \
          GROUPS HASH HAVING IF IGNORE IN INNER INTERSECT INTERVAL INTO IS JOIN LATERAL LEFT LIKE \
          LIMIT LOOKUP MATCH_RECOGNIZE MERGE NATURAL NEW NO NOT NULL NULLS OF ON OR ORDER OUTER \
          OVER PARTITION PRECEDING PROTO QUALIFY RANGE RECURSIVE RESPECT RIGHT ROLLUP ROWS SELECT \
          SET SOME STRUCT TABLESAMPLE THEN TO TREAT TRUE UNBOUNDED UNION UNNEST USING WHEN WHERE \
          WINDOW WITH WITHIN\
          """
              .split(" ", -1));

  /** Not reserved, but each can start something other than a column in a list of columns. */
  private static final Set<String> MISREAD =
      Set.of("CHECK", "CONSTRAINT", "FOREIGN", "PRIMARY", "SAFE_CAST");

  /** In lower case, as most names are already. */
  private static final Set<String> NEED_QUOTES =
      Stream.concat(RESERVED.stream(), MISREAD.stream()).map(Text::lower).collect(toSet());

  private Identifiers() {}

  /** A column, field or alias, in backticks only if it needs them. */
  public static String quote(String name) {
    boolean isLower = !name.isEmpty();
    for (int i = 0; isLower && i < name.length(); i++) {
      char c = name.charAt(i);
      isLower = (c >= 'a' && c <= 'z') || c == '_' || (i > 0 && c >= '0' && c <= '9');
    }
    return (isLower || isWord(name)) && !NEED_QUOTES.contains(isLower ? name : Text.lower(name))
        ? name
        : backticks(name);
  }

  public static String quote(ObjectName name) {
    return backticks(name.toString());
  }

  public static String quote(DatasetName name) {
    return backticks(name.toString());
  }

  /** A column of the table with this alias. */
  public static String column(String alias, ColumnRef column) {
    StringBuilder path = new StringBuilder(alias);
    column.path().forEach(name -> path.append('.').append(quote(name)));
    return path.toString();
  }

  public static String list(Collection<String> names) {
    return names.stream().map(Identifiers::quote).collect(joining(", "));
  }

  public static String backticks(String name) {
    return Literals.enclose(name, '`');
  }

  /** True for ASCII letters, digits and underscores that don't start with a digit. */
  public static boolean isWord(String name) {
    for (int i = 0; i < name.length(); i++) {
      char c = name.charAt(i);
      if (!isWordCharacter(c) || (i == 0 && c <= '9')) {
        return false;
      }
    }
    return !name.isEmpty();
  }

  static boolean isWordCharacter(char c) {
    return c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9');
  }

  static boolean isReserved(String word) {
    return RESERVED.contains(Text.upper(word));
  }
}
