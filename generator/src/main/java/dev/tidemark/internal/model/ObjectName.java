package dev.tidemark.internal.model;

/** The full name of a table, view or routine. A project id may hold dots, so it is never split. */
public record ObjectName(String project, String dataset, String name) implements Name {
  @Override
  public DatasetName datasetName() {
    return new DatasetName(project, dataset);
  }

  public ObjectName withSuffix(String suffix) {
    return new ObjectName(project, dataset, name + "_" + suffix);
  }

  /** A routine's name. Unlike a table's, it can't hold dashes or spaces. */
  public ObjectName routine(String suffix) {
    return new ObjectName(
        project, dataset, name.replace('-', '_').replace(' ', '_') + "_" + suffix);
  }

  /** True for a name such as {@code events_*}, which stands for every table that starts so. */
  public boolean isWildcard() {
    return name.endsWith("*");
  }

  /** True if this is a wildcard that the other name falls under. */
  public boolean covers(ObjectName other) {
    return isWildcard()
        && datasetName().equals(other.datasetName())
        && other.name.startsWith(name.substring(0, name.length() - 1));
  }

  /** The name without a wildcard's ending. */
  public String baseName() {
    return isWildcard() ? name.replaceFirst("(?<=.)_?\\*$", "") : name;
  }

  /** The name without its project, as people write it. */
  public String brief() {
    return dataset + "." + name;
  }

  /** True if the text is this name, with or without its project. */
  public boolean isCalled(String text) {
    return text.equals(brief()) || text.equals(toString());
  }

  @Override
  public String toString() {
    return project + "." + dataset + "." + name;
  }
}
