package dev.tidemark.internal.warehouse.report;

import static java.util.stream.Collectors.joining;

import dev.tidemark.internal.graph.Graph;
import dev.tidemark.internal.graph.Mermaid;
import dev.tidemark.internal.text.Text;
import dev.tidemark.internal.warehouse.plan.Plan;
import dev.tidemark.internal.warehouse.plan.Refusal;
import dev.tidemark.internal.warehouse.plan.Step;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A plan to post on a pull request. Names and descriptions appear only as code or escaped. */
public final class MarkdownPlan {
  /** GitHub refuses a comment of more than 65,536 characters. */
  private static final int MAX_LENGTH = 60_000;

  private static final Pattern BACKTICKS = Pattern.compile("`+");

  private MarkdownPlan() {}

  public static String render(Plan plan, Graph graph, boolean fullSql) {
    Digest digest = new Digest(plan, fullSql);
    List<String> blocks =
        new ArrayList<>(
            List.of(
                "## Tidemark plan for " + code(PlanWording.scope(plan)),
                "**" + PlanWording.summary(plan) + "**"));
    OutlookWording.opening(plan)
        .forEach((heading, text) -> blocks.add("**" + heading + ":** " + prose(text)));
    for (Refusal refusal : plan.refusals()) {
      blocks.add(
          "### Refused: "
              + code(refusal.object().toString())
              + "\n\n"
              + prose(refusal.message() + " " + refusal.remedy()));
      if (!refusal.migration().isEmpty()) {
        blocks.add(folded("Migration to run by hand", fenced("sql", refusal.migration())));
      }
    }
    digest
        .warnings()
        .forEach(
            warning ->
                blocks.add(
                    "> **Warning** for %s: %s"
                        .formatted(code(warning.object().toString()), prose(warning.text()))));
    digest
        .orphans()
        .forEach(
            orphan ->
                blocks.add(
                    "> **Left over:** %s. %s"
                        .formatted(code(orphan.object().toString()), prose(orphan.text()))));
    Stream.ofNullable(PlanWording.validation(plan)).forEach(blocks::add);
    if (!PlanWording.unchecked(plan).isEmpty()) {
      blocks.add(
          folded(
              "Not checked",
              digest.unchecked().stream()
                  .map(each -> "- " + code(each.object().toString()) + ": " + prose(each.text()))
                  .collect(joining("\n"))));
    }
    if (!plan.steps().isEmpty()) {
      Graph changing =
          graph.around(plan.steps().stream().map(Step::name).collect(Collectors.toSet()));
      if (!changing.edges().isEmpty()) {
        blocks.add(fenced("mermaid", Mermaid.of(changing)));
      }
      blocks.add("| Action | Object | Changes |\n|---|---|---|");
      digest.steps().forEach(step -> blocks.add(row(step)));
      digest
          .creations()
          .forEach(
              each -> blocks.add("| %s | %s |  |".formatted(each.title(), prose(each.names()))));
      digest
          .steps()
          .forEach(step -> Stream.ofNullable(details(step, fullSql)).forEach(blocks::add));
      Stream.ofNullable(PlanWording.omission(digest, fullSql))
          .map(MarkdownPlan::prose)
          .forEach(blocks::add);
    }
    return fitted(blocks);
  }

  private static String row(Step step) {
    String changes =
        step.changes().stream().map(change -> code(change.describe())).collect(joining("<br>"));
    return Stream.of(
            Text.lower(step.action().name()) + " " + step.kind().label(),
            code(step.name().toString()),
            changes)
        .map(cell -> cell.replace("|", "\\|"))
        .collect(joining(" | ", "| ", " |"));
  }

  private static @Nullable String details(Step step, boolean fullSql) {
    List<String> parts = new ArrayList<>();
    List<String> diff = PlanWording.diff(step);
    if (!diff.isEmpty()) {
      parts.add(fenced("diff", String.join("\n", diff)));
    }
    PlanWording.operations(step, fullSql)
        .forEach(operation -> parts.add(fenced(operation.language(), operation.text())));
    // An object's name holds nothing that HTML gives a meaning to.
    return parts.isEmpty() ? null : folded(step.title(), String.join("\n\n", parts));
  }

  /** Joins the blocks, leaving out those that would make the comment too long. */
  private static String fitted(List<String> blocks) {
    StringBuilder out = new StringBuilder();
    int omitted = 0;
    for (String block : blocks) {
      if (out.length() + block.length() > MAX_LENGTH) {
        omitted++;
      } else {
        out.append(block.startsWith("| ") && !block.startsWith("| Action") ? "\n" : "\n\n")
            .append(block);
      }
    }
    return out.toString().strip()
        + (omitted == 0
            ? ""
            : "\n\n_"
                + Text.count(omitted, "part")
                + " left out to fit a comment. The JSON plan has everything._");
  }

  private static String folded(String summary, String body) {
    return "<details><summary>" + summary + "</summary>\n\n" + body + "\n\n</details>";
  }

  private static String prose(String text) {
    return Text.oneLine(text).replaceAll("[\\\\`*_\\[\\]<>#|~&@!$]", "\\\\$0");
  }

  private static String code(String text) {
    String ticks = ticks(text, 1);
    String padding = text.contains("`") ? " " : "";
    return ticks + padding + Text.oneLine(text) + padding + ticks;
  }

  private static String fenced(String language, String text) {
    String fence = ticks(text, 3);
    return fence + language + "\n" + text + "\n" + fence;
  }

  /** More backticks in a row than the text has. */
  private static String ticks(String text, int least) {
    return "`"
        .repeat(
            Math.max(
                least,
                1
                    + BACKTICKS
                        .matcher(text)
                        .results()
                        .mapToInt(run -> run.group().length())
                        .max()
                        .orElse(0)));
  }
}
