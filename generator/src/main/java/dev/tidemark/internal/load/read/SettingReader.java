package dev.tidemark.internal.load.read;

import dev.tidemark.internal.document.Node;
import dev.tidemark.internal.keys.Fields;
import dev.tidemark.internal.model.Setting;
import dev.tidemark.internal.rules.NameRules;
import java.util.Collections;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;

/** Reads options that can be set, cleared with {@code none}, or left to others. */
final class SettingReader {
  static final int MAX_DESCRIPTION = 16_384;
  private static final int MAX_LABELS = 64;

  private SettingReader() {}

  static <T> Setting<T> of(Fields fields, String key, Function<String, T> parser) {
    return fields.isOff(key) ? Setting.cleared() : Setting.of(fields.parse(key, parser));
  }

  /** Free text, where only a lower-case {@code none} is the keyword. */
  static Setting<String> text(Fields fields, String key, int maxLength) {
    if (fields.raw(key) instanceof Node.Scalar word
        && word.isNone()
        && !word.text().equals("none")) {
      return Setting.of(word.text());
    }
    Setting<String> text = of(fields, key, value -> NameRules.text(value, maxLength));
    return "".equals(text.value()) ? Setting.unstated() : text;
  }

  static SortedMap<String, Setting<String>> labels(Fields fields) {
    SortedMap<String, Setting<String>> labels = new TreeMap<>();
    fields
        .entries("labels")
        .forEach(
            (key, entry) -> {
              fields.parse(new Node.Scalar(key, true, entry.keyAt()), NameRules::labelKey);
              if (!(entry.value() instanceof Node.Scalar value)) {
                fields
                    .problems()
                    .error(
                        entry.value().at(),
                        "a label takes a single value",
                        "write labels: {team: data}");
              } else if (value.isNone()) {
                labels.put(key, Setting.cleared());
              } else {
                labels.put(
                    key,
                    Setting.of(value.isNull() ? "" : fields.parse(value, NameRules::labelValue)));
              }
            });
    if (labels.values().stream().filter(label -> label.value() != null).count() > MAX_LABELS) {
      fields.error("labels", "BigQuery allows at most " + MAX_LABELS + " labels", "remove some");
    }
    return Collections.unmodifiableSortedMap(labels);
  }
}
