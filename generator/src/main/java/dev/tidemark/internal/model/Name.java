package dev.tidemark.internal.model;

/** What identifies something that Tidemark manages in BigQuery. */
public sealed interface Name permits DatasetName, ObjectName {
  /** The dataset itself, or the one that holds the object. */
  DatasetName datasetName();
}
