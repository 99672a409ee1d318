package dev.tidemark.internal.importer;

import dev.tidemark.internal.load.read.ColumnReader;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.text.Text;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Finds daily shards among tables, so that each family of them becomes one descriptor. */
public final class Shards {
  private static final Pattern SHARD =
      Pattern.compile(
          "(.*?\\D)((?<=_)intraday_|(?<=_)fresh_)?((?:19|20)\\d\\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\\d|3[01]))");

  /** The latest date first, and on one date the day's own shard. */
  private static final Comparator<String> NEWEST_FIRST =
      Comparator.<String, String>comparing(name -> name.substring(name.length() - 8))
          .reversed()
          .thenComparing(Comparator.naturalOrder());

  private Shards() {}

  /** The wildcard that a shard of this name falls under; the name itself for any other table. */
  public static String family(String table) {
    Matcher shard = SHARD.matcher(table);
    return shard.matches() ? shard.group(1) + "*" : table;
  }

  /**
   * The names without all but each family's two newest shards, which say all that the others would.
   */
  public static List<String> withoutOlder(List<String> tables) {
    return tables.stream()
        .collect(Collectors.groupingBy(Shards::family, LinkedHashMap::new, Collectors.toList()))
        .values()
        .stream()
        .flatMap(
            family ->
                family.size() == 1
                    ? family.stream()
                    : family.stream().sorted(NEWEST_FIRST).limit(2))
        .toList();
  }

  /**
   * One table with a date in its name may be a backup, so it is a shard only if it is a vendor's.
   */
  public static List<Candidate> merged(List<Candidate> tables, Problems problems) {
    Map<String, List<Candidate>> families = new LinkedHashMap<>();
    for (Candidate each : tables) {
      boolean dated = each.type().equals("TABLE") && !family(each.table()).equals(each.table());
      families
          .computeIfAbsent(
              dated
                  ? each.project() + "." + each.dataset() + "." + family(each.table())
                  : "#" + families.size(),
              unused -> new ArrayList<>())
          .add(each);
    }
    return families.values().stream()
        .map(
            family -> {
              Candidate newest =
                  family.size() == 1
                      ? family.get(0)
                      : Collections.min(
                          family, Comparator.comparing(Candidate::table, NEWEST_FIRST));
              family.forEach(other -> checkTypes(newest, other, problems));
              boolean sharded =
                  family.size() > 1
                      || (newest.type().equals("TABLE")
                          && Vendors.shardsItsTables(
                              ColumnReader.read(newest.schema().columns(), new Problems())));
              return sharded
                  ? newest.renamed(new ObjectName("", newest.dataset(), family(newest.table())))
                  : newest;
            })
        .toList();
  }

  /**
   * A wildcard takes the newest shard's types, and BigQuery fails a query that reads a column which
   * has another type elsewhere.
   */
  private static void checkTypes(Candidate newest, Candidate other, Problems problems) {
    if (other.equals(newest)) {
      return;
    }
    Map<String, Column> wanted =
        Column.index(ColumnReader.read(newest.schema().columns(), new Problems()));
    for (Column column : ColumnReader.read(other.schema().columns(), new Problems())) {
      Column same = wanted.get(Text.lower(column.name()));
      if (same != null
          && (same.kind() != column.kind() || same.isRepeated() != column.isRepeated())) {
        problems.warning(
            column.at(),
            "'%s' is %s in %s but %s in %s, so a query that reads it from both fails"
                .formatted(
                    column.name(),
                    column.typeName(),
                    other.brief(),
                    same.typeName(),
                    newest.brief()),
            "convert the older shards, or hide the column with 'expose'");
      }
    }
  }
}
