package dev.tidemark.internal.profile;

import dev.tidemark.internal.artifact.Pages;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A profile as one page that needs no network and runs no script. */
public final class HtmlReport {
  private HtmlReport() {}

  public static String of(Profile profile) {
    List<Map<String, Object>> sections = new ArrayList<>();
    if (profile.recommendation() != null) {
      sections.add(section("Completeness against buffer", Charts.completeness(profile), List.of()));
    }
    if (!profile.days().isEmpty() && !profile.total().measuredLegs().isEmpty()) {
      sections.add(
          section("Where the delay arises", Charts.legs(profile.total()), Grid.legs(profile)));
      sections.add(section("Event to arrival, by day", Charts.trend(profile), Grid.days(profile)));
    }
    return Pages.render(
        "report.ftlh",
        Map.of(
            "title",
            profile.title(),
            "subtitle",
            profile.subtitle(),
            "advice",
            Advice.of(profile),
            "sections",
            sections));
  }

  private static Map<String, Object> section(
      String heading, String chart, List<List<String>> figures) {
    return Map.of("heading", heading, "chart", chart, "figures", figures);
  }
}
