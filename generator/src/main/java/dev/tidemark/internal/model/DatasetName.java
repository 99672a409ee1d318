package dev.tidemark.internal.model;

/** A dataset in a project. */
public record DatasetName(String project, String dataset) implements Name {
  @Override
  public DatasetName datasetName() {
    return this;
  }

  public ObjectName object(String name) {
    return new ObjectName(project, dataset, name);
  }

  @Override
  public String toString() {
    return project + "." + dataset;
  }
}
