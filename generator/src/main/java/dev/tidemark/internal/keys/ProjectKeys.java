package dev.tidemark.internal.keys;

/** The keys of {@code tidemark.yaml}. */
public final class ProjectKeys {
  public static final Section DATASET =
      Section.of(
              "dataset",
              Key.text("description", "The dataset's description."),
              Key.of(
                  "labels",
                  Key.Plain.TEXT_BY_NAME,
                  "The dataset's labels, as lower-case keys and values."),
              Key.text(
                  "location",
                  "Where this dataset is created, if that is not the project's `location`."),
              Key.duration(
                  "time_travel",
                  "How much history BigQuery keeps, from `2d` to `7d`. Tidemark assumes `7d` unless"
                      + " you say otherwise."))
          .called("a dataset");

  private static final Section SCHEDULES =
      Section.of(
          "schedules",
          Key.text(
              "service_account",
              "The account that the scheduled queries run as, which is required."),
          Key.text(
              "notify",
              "A Pub/Sub topic, as `projects/P/topics/T`, that gets a message when a run ends."));

  public static final Section ENVIRONMENT =
      Section.of(
              "environment",
              Key.text(
                  "project",
                  "The Google Cloud project that this environment's objects are created in."),
              Key.text("location", "The location of all of this environment's datasets."),
              Key.text(
                  "dataset_suffix",
                  "Text that is added to the name of every dataset that Tidemark writes to."),
              Key.of(
                  "datasets",
                  Key.Plain.TEXT_BY_NAME,
                  "Maps a dataset's name in the descriptors to its name in this environment."),
              Key.section(
                  SCHEDULES,
                  "Overrides the project's `schedules`. With `none`, this environment has no"
                      + " schedules."))
          .called("an environment");

  public static final Section PROJECT =
      Section.of(
              "project",
              Key.version(),
              Key.text(
                  "name",
                  "Marks the objects that this project owns. It must be a valid label value, and"
                      + " pruning needs one. Without it, the mark is `default`."),
              Key.text(
                  "project",
                  "The id of the Google Cloud project that holds the tables and runs the jobs."),
              Key.text("location", "Where datasets are created, such as `US` or `europe-west2`."),
              Key.of(
                  "datasets",
                  new Key.Nested(() -> DATASET, Key.Form.BY_NAME),
                  "The datasets that Tidemark creates, by name."),
              Key.section(
                  SCHEDULES,
                  "Lets consumers and health checks have a `schedule`. Without it, the Data"
                      + " Transfer API is never called."),
              Key.of(
                  "environments",
                  new Key.Nested(() -> ENVIRONMENT, Key.Form.BY_NAME),
                  "Other sets of names for the same descriptors, such as `dev`."),
              Key.of(
                  "defaults",
                  new Key.Nested(() -> DescriptorKeys.DESCRIPTOR, Key.Form.MAPPING),
                  "Descriptor keys that every descriptor inherits."))
          .called("the project file");

  private ProjectKeys() {}
}
