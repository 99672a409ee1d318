package dev.tidemark.internal.warehouse.plan;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.delivery.plan.ConsumerMark;
import dev.tidemark.internal.text.Text;
import org.jspecify.annotations.Nullable;

/**
 * One difference that a step removes.
 *
 * @param subject a column's path, an option or a label's key; empty for the object itself
 * @param from the live value, if there is one
 * @param to the wanted value, if there is one
 */
public record Change(Type type, String subject, @Nullable String from, @Nullable String to) {

  /** The kinds of difference. */
  public enum Type {
    ADD_COLUMN,
    RENAME_COLUMN,
    RELAX_COLUMN,
    WIDEN_COLUMN,
    COLUMN_DESCRIPTION,
    COLUMN_DEFAULT,
    COLUMN_ROUNDING,
    OPTION,
    LABEL,
    CLUSTERING,
    DEFINITION,
    VIEW_COLUMNS,
    ADOPT,
    TAKE_OVER,
    AUTHORIZE,
    REVOKE
  }

  public String describe() {
    String move = shown(from) + " -> " + shown(to);
    return switch (type) {
      case ADD_COLUMN -> "add column " + subject + " " + to;
      case RENAME_COLUMN -> "rename column " + from + " to " + to;
      case RELAX_COLUMN -> "make " + subject + " NULLABLE";
      case WIDEN_COLUMN -> "widen " + subject + ": " + move;
      case COLUMN_DESCRIPTION -> "description of " + subject + ": " + move;
      case COLUMN_DEFAULT -> "default of " + subject + ": " + move;
      case COLUMN_ROUNDING -> "rounding of " + subject + ": " + move;
      case OPTION ->
          ConsumerMark.read(from) != null && ConsumerMark.read(to) != null
              ? "the hashes that Tidemark keeps in its description change"
              : subject + ": " + move;
      case LABEL -> "label " + subject + ": " + move;
      case CLUSTERING -> "clustering: " + move + " (for new rows only)";
      case DEFINITION ->
          !subject.isEmpty()
              ? "its SQL differs"
              : from == null ? "it gets a definition" : "its definition differs";
      case VIEW_COLUMNS -> "it would show other columns now";
      case ADOPT -> "it becomes this project's";
      case TAKE_OVER -> "it takes over " + from;
      case AUTHORIZE -> "whoever can query " + subject + " can read through it: " + to;
      case REVOKE ->
          (subject + " is not authorised " + requireNonNullElse(to, "")).strip()
              + ("".equals(to) ? " any more" : "");
    };
  }

  private static String shown(@Nullable String value) {
    return value == null ? "none" : Text.abbreviate(value, 80);
  }
}
