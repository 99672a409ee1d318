package dev.tidemark.internal.keys;

/** The keys of the files under {@code tests/}. */
public final class TestKeys {
  public static final Section STEP =
      Section.of(
              "step",
              Key.text(
                  "at",
                  "Sets the clock, which only moves forward. The time is in UTC unless it has an"
                      + " offset."),
              Key.of(
                  "insert",
                  Key.Plain.ANYTHING,
                  "Commits these rows at that moment. Defaults fire, and `_PARTITIONTIME` follows"
                      + " the clock unless a row gives it."),
              Key.text("table", "The table that this step inserts into, if it is not the test's."),
              Key.flag(
                      "streaming",
                      "`true` leaves `_PARTITIONTIME` NULL, as it is for freshly streamed rows.")
                  .byDefault("false"),
              Key.texts(
                  "run", "Calls these consumers, each named alone or as `dataset.table:name`."),
              Key.text("script", "Runs a generated script, such as `events_health`."),
              Key.text("query", "Runs a query, or any script of your own."),
              Key.of(
                  "parameters",
                  Key.Plain.TEXT_BY_NAME,
                  "Gives TIMESTAMP values to the `@names` in the script or query."),
              Key.of(
                  "expect", Key.Plain.ANYTHING, "The rows that the script or query must return."),
              Key.flag("ordered", "`true` also requires the rows to come in the order given.")
                  .byDefault("false"),
              Key.text("expect_error", "The step must fail, with a message that holds this text."))
          .called("a step");

  public static final Section TEST =
      Section.of(
              "test",
              Key.text("name", "Says what the test shows. It is required."),
              Key.text("table", "The table that the steps insert into, if it is not the file's."),
              Key.sections("steps", () -> STEP, "What happens, in order."))
          .called("a test");

  public static final Section FILE =
      Section.of(
              "test_file",
              Key.version(),
              Key.text("table", "The table that the tests insert into."),
              Key.sections(
                  "tests", () -> TEST, "The tests, each of which starts with empty tables."))
          .called("a test file");

  private TestKeys() {}
}
