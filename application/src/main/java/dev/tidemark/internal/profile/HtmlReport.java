package dev.tidemark.internal.profile;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.tidemark.internal.files.TextFiles;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A profile as one page that needs no network and runs no script. */
public final class HtmlReport {
  private static final Pattern SLOT = Pattern.compile("\\{\\{(\\w+)}}");

  private HtmlReport() {}

  public static String of(Profile profile) {
    List<String> advice = Advice.of(profile);
    Map<String, String> slots =
        Map.of(
            "title", Svg.escape(profile.title()),
            "subtitle", Svg.escape(profile.subtitle()),
            "advice",
                advice.stream()
                    .map(sentence -> "<p>" + Svg.escape(sentence) + "</p>")
                    .collect(joining("\n")),
            "sections", profile.days().isEmpty() ? "" : sections(profile));
    return SLOT.matcher(TextFiles.resource("report.html"))
        .replaceAll(slot -> Matcher.quoteReplacement(requireNonNull(slots.get(slot.group(1)))));
  }

  private static String sections(Profile profile) {
    String curve =
        profile.recommendation() == null
            ? ""
            : section("Completeness against buffer", Charts.completeness(profile));
    return curve
        + section(
            "Where the delay arises", Charts.legs(profile.total()) + table(Grid.legs(profile)))
        + section("Event to arrival, by day", Charts.trend(profile) + table(Grid.days(profile)));
  }

  private static String section(String heading, String body) {
    return "<section>\n<h2>" + heading + "</h2>\n" + body + "\n</section>\n";
  }

  private static String table(List<List<String>> rows) {
    StringBuilder out = new StringBuilder("\n<details><summary>Figures</summary>\n<table>\n");
    for (int i = 0; i < rows.size(); i++) {
      String tag = i == 0 ? "th" : "td";
      out.append(
          rows.get(i).stream()
              .map(cell -> "<" + tag + ">" + Svg.escape(cell) + "</" + tag + ">")
              .collect(joining("", "<tr>", "</tr>\n")));
    }
    return out + "</table>\n</details>";
  }
}
