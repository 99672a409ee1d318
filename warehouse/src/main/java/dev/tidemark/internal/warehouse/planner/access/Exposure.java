package dev.tidemark.internal.warehouse.planner.access;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.Expose;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.text.Text;
import dev.tidemark.internal.warehouse.plan.Expected;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Says in words which data becomes readable through an authorised view or function. */
record Exposure(Expected expected) {
  String of(ObjectName object, List<Descriptor> sources) {
    return sources.stream().map(source -> of(object, source)).collect(joining("; "));
  }

  private String of(ObjectName object, Descriptor source) {
    if (object.equals(source.stem().routine("lateness"))
        || object.equals(source.stem().withSuffix("completeness"))) {
      return source.brief() + ", only as figures for each day";
    }
    Expose expose = source.expose();
    String every = source.isAuthorised() ? "every declared column" : "every column";
    List<String> parts =
        new ArrayList<>(
            List.of(
                source.brief(),
                expose.only()
                    ? "only " + String.join(", ", expose.columns())
                    : expose.columns().isEmpty()
                        ? every
                        : every + " but " + String.join(", ", expose.columns())));
    List<String> undeclared =
        source
            .shown()
            .filter(requireNonNullElse(expected.columns(source.name()), List.of()))
            .stream()
            .map(Column::name)
            .filter(name -> source.table().column(name) == null)
            .toList();
    if (!undeclared.isEmpty()) {
      parts.add("including the undeclared " + Text.abbreviate(String.join(", ", undeclared), 400));
    }
    List<String> concealed = concealedInputs(source);
    if (!concealed.isEmpty()) {
      parts.add("and whatever its computed columns show of " + String.join(", ", concealed));
    }
    return String.join(", ", parts);
  }

  /**
   * The hidden columns and the other tables that computed columns read. An entry opens the whole
   * dataset to the view.
   */
  private static List<String> concealedInputs(Descriptor source) {
    Stream<String> hidden =
        source.table().columns().stream()
            .map(Column::name)
            .filter(
                name ->
                    !source.expose().shows(name)
                        && source.computed().stream().anyMatch(each -> each.sql().mayRead(name)));
    return Stream.concat(
            hidden, source.withoutErasure().tablesRead().stream().skip(1).map(ObjectName::brief))
        .toList();
  }
}
