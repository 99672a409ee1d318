package dev.tidemark.internal.artifact;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Rollup;
import dev.tidemark.internal.model.TableName;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a deployed watermark or procedure says about itself in its description. Version 0.1 wrote
 * the same sentences, with each name as the descriptors have it and without its project.
 *
 * @param fingerprints hashes of what decides the rows, by topic; none in a watermark or from 0.1
 */
public record ConsumerMark(String source, String target, Map<String, String> fingerprints) {
  /** The topic of a hash of everything that decides which rows are delivered, and their values. */
  public static final String ROWS = "rows";

  /** Follows a rollup's topic for a hash of where its periods begin and end. */
  public static final String PERIODS = " periods";

  private static final String NAME = "([\\w.:-]+\\.[^.]+)";
  private static final Pattern WATERMARK =
      Pattern.compile("have been delivered by " + NAME + ":\\w+ into " + NAME + "\\.");
  private static final Pattern PROCEDURE =
      Pattern.compile("Delivers each row committed to " + NAME + " into " + NAME + ", once\\.");
  private static final Pattern FINGERPRINT = Pattern.compile("\\[([^\\[\\]=]+)=(\\p{XDigit}{12})]");

  public static ConsumerMark of(BoundConsumer consumer) {
    Map<String, String> fingerprints = new TreeMap<>(Map.of(ROWS, Fingerprints.ofRows(consumer)));
    consumer
        .rollups()
        .forEach(
            rollup -> {
              fingerprints.put(topicOf(rollup), Fingerprints.of(consumer, rollup));
              fingerprints.put(topicOf(rollup) + PERIODS, Fingerprints.ofPeriods(rollup));
            });
    return new ConsumerMark(
        consumer.source().name().toString(), consumer.target().name().toString(), fingerprints);
  }

  public static String topicOf(Rollup rollup) {
    return rollup.table().name().brief();
  }

  /** Null if the description is not one of ours. */
  public static @Nullable ConsumerMark read(@Nullable String description) {
    String text = requireNonNullElse(description, "");
    Map<String, String> fingerprints = new TreeMap<>();
    FINGERPRINT
        .matcher(text)
        .results()
        .forEach(each -> fingerprints.put(each.group(1), each.group(2)));
    return Stream.of(WATERMARK, PROCEDURE)
        .map(pattern -> pattern.matcher(text))
        .filter(Matcher::find)
        .map(found -> new ConsumerMark(found.group(1), found.group(2), fingerprints))
        .findFirst()
        .orElse(null);
  }

  public static String ofWatermark(BoundConsumer consumer) {
    return "Rows committed before the watermark have been delivered by "
        + consumer.source().name()
        + ":"
        + consumer.spec().name()
        + " into "
        + consumer.target().name()
        + ".";
  }

  String ofProcedure() {
    return "Delivers each row committed to "
        + source
        + " into "
        + target
        + ", once."
        + fingerprints.entrySet().stream()
            .map(each -> " [" + each.getKey() + "=" + each.getValue() + "]")
            .collect(joining());
  }

  public boolean isFromFirstRelease() {
    return source.indexOf('.') == source.lastIndexOf('.');
  }

  public boolean reads(TableName table) {
    return names(source, table);
  }

  public boolean writes(TableName table) {
    return names(target, table);
  }

  public boolean describes(BoundConsumer consumer) {
    return reads(consumer.source().table().id()) && writes(consumer.target().id());
  }

  private boolean names(String text, TableName table) {
    return text.equals(isFromFirstRelease() ? table.written().brief() : table.actual().toString());
  }
}
