package dev.tidemark.internal.delivery.check;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.delivery.plan.ConsumerPlan;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.ConsumerSpec;
import dev.tidemark.internal.model.Dedupe;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.Union;
import dev.tidemark.internal.problem.Location;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.text.Text;
import java.util.List;

/** Checks that one procedure can read all members of a union's consumer. */
record MemberRules(
    BoundConsumer consumer, ConsumerPlan plan, List<BoundConsumer> all, Problems problems) {
  private static final int MAX_COLUMNS = 10_000;

  /** BigQuery's limit, less room for the project's own mark. */
  private static final int MAX_DESCRIPTION = 16_384 - 100;

  /** False if nothing else may be asked of the consumer. */
  boolean check() {
    Descriptor source = consumer.source();
    ConsumerSpec spec = consumer.spec();
    String apart = "give each table a target of its own with {table} in 'into'";
    if (!consumer.backfills()) {
      problems.error(
          spec.at(),
          "a member that joins a union's consumer has its history delivered, so there is no one"
              + " moment to start from",
          "remove start: now, and leave old rows out with 'where'");
    }
    if (source.isUpdatedInPlace()) {
      problems.error(
          spec.at(),
          "CHANGES can't go back over more than a day for a member that rejoins, so a union's"
              + " consumer reads only APPENDS",
          apart);
    }
    Dedupe dedupe = source.dedupe();
    if (dedupe != null && dedupe.tieBreak() == Dedupe.TieBreak.ROW) {
      problems.error(
          dedupe.at(),
          "tie_break: row hashes all columns, and the union's consumer has other members' too, so"
              + " it could keep another copy than the views do",
          "name the columns that break a tie in order_by; or " + apart);
    }
    consumer.members().forEach(member -> checkMember(member, apart));
    checkLimits();
    ColumnRef label =
        ColumnRef.to(requireNonNull(consumer.source().table().column(Union.SOURCE_TABLE)));
    ColumnRef carried = consumer.inTarget(label);
    if (carried == null || carried.column().collates()) {
      problems.error(
          spec.into().at(),
          "to tell its members' rows apart, %s needs '%s' unchanged in %s"
              .formatted(consumer.address(), label, consumer.target().brief()),
          "declare {name: " + label + ", type: STRING} in the target");
    }
    return carried != null;
  }

  private void checkMember(Descriptor member, String apart) {
    all.stream()
        .filter(each -> each.target().name().equals(member.name()))
        .findFirst()
        .ifPresent(
            writer ->
                problems.error(
                    consumer.spec().at(),
                    "the member "
                        + member.brief()
                        + " is written by "
                        + writer.address()
                        + ", and a union's consumer can't follow another consumer's corrections",
                    "put the first sources into the union instead; or " + apart));
    consumer.members().stream()
        .filter(
            other ->
                other
                    .table()
                    .id()
                    .written()
                    .dataset()
                    .equals(member.table().id().written().dataset()))
        .findFirst()
        .filter(first -> !first.name().datasetName().equals(member.name().datasetName()))
        .ifPresent(
            first ->
                problems.error(
                    member.at(),
                    "source_table names no project, so it can't tell the dataset %s from %s"
                        .formatted(member.name().datasetName(), first.name().datasetName()),
                    apart));
  }

  private void checkLimits() {
    Location at = consumer.spec().at();
    int columns = Math.max(plan.read().size() + 1, consumer.target().columns().size());
    int description = plan.mark().ofProcedure(plan.cost()).length();
    if (columns > MAX_COLUMNS) {
      problems.error(
          at,
          String.format(
              "the members of %s have %s columns together, and BigQuery's limit on the columns of a"
                  + " table is %s",
              consumer.address(), Text.number(columns), Text.number(MAX_COLUMNS)),
          "describe the target with only the columns that you need");
    } else if (description > MAX_DESCRIPTION) {
      problems.error(
          at,
          String.format(
              "the procedure of %s lists its %s members in its description, and BigQuery's limit on"
                  + " the length of a description is 16,384",
              consumer.address(), consumer.members().size()),
          "split the members among several consumers, each with a target of its own");
    }
  }
}
