package dev.tidemark.internal.model;

import java.util.List;

/**
 * A history joined to its consumer's target.
 *
 * @param tracked the target's columns whose change starts a new version
 */
public record History(Table table, boolean tableIsGenerated, List<Column> tracked) {
  public static final String VALID_FROM = "valid_from";
  public static final String VALID_TO = "valid_to";
}
