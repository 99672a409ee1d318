package dev.tidemark.internal.task;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.doctor.Lab;
import dev.tidemark.internal.doctor.Question;
import dev.tidemark.internal.engine.Flag;
import dev.tidemark.internal.engine.FrontEnd;
import dev.tidemark.internal.engine.Warehouse;
import dev.tidemark.internal.load.read.ProjectFile;
import dev.tidemark.internal.model.DatasetName;
import dev.tidemark.internal.model.Project;
import dev.tidemark.internal.output.Workspace;
import dev.tidemark.internal.problem.Failure;
import dev.tidemark.internal.rules.NameRules;
import dev.tidemark.internal.text.Text;
import java.nio.file.Files;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Asks a real project the questions that BigQuery's documentation leaves open. */
public final class RunDoctor {
  /** Where to ask, as the user typed it. Nothing is sent unless it is confirmed. */
  public record Request(@Nullable String project, @Nullable String location, boolean confirmed) {}

  private enum Answer {
    YES,
    NO,
    UNKNOWN
  }

  private RunDoctor() {}

  public static void run(Workspace workspace, Service service, Request request, FrontEnd console) {
    run(workspace, service, request, Question.all(), console);
  }

  public static void run(
      Workspace workspace,
      Service service,
      Request request,
      List<Question> questions,
      FrontEnd console) {
    Project described = request.project() == null ? described(workspace, console) : null;
    String project =
        Inputs.parse(
            "project",
            described == null
                ? requireNonNull(request.project())
                : Service.billedProject(described),
            NameRules::project);
    String location =
        Inputs.parse(
            "location",
            requireNonNullElse(
                request.location(),
                described == null ? "US" : requireNonNullElse(described.location(), "US")),
            NameRules::location);
    DatasetName dataset = new DatasetName(project, Lab.newName());
    console.info(
        "The doctor creates a dataset "
            + (request.confirmed() ? dataset.dataset() : "tidemark_doctor_...")
            + " in the BigQuery project "
            + project
            + " ("
            + location
            + "), asks "
            + Text.count(questions.size(), "question")
            + " with small tables of its own there, and drops it.\n"
            + "It touches nothing else. It takes about a quarter of an hour, and bills at most"
            + " about 5 GB, which is a few cents.");
    if (!request.confirmed()) {
      console.info("Nothing was sent. To go ahead, add " + console.spell(Flag.YES) + ".");
      return;
    }
    int failed = 0;
    int unknown = 0;
    try (Warehouse warehouse =
            service
                .engine()
                .get()
                .open(service.connection(), project, new Aside(console, console::activity));
        Lab lab = new Lab(warehouse, dataset, location, console)) {
      lab.create();
      for (Question question : questions) {
        Answer answer = ask(question, lab, warehouse, console);
        failed += answer == Answer.NO && question.isAssumed() ? 1 : 0;
        unknown += answer == Answer.UNKNOWN ? 1 : 0;
      }
    }
    console.info("The dataset was dropped.");
    String open = unknown == 0 ? "" : Text.count(unknown, "question") + " could not be asked.";
    if (failed > 0) {
      throw Failure.toFix((Text.count(failed, "assumption") + " failed. " + open).strip());
    }
    if (unknown > 0) {
      throw Failure.cannotRun(open);
    }
    console.info("Every assumption holds.");
  }

  private static Project described(Workspace workspace, FrontEnd console) {
    if (!Files.exists(ProjectFile.in(workspace.directory()))) {
      throw Failure.cannotRun(
          "Say which project to ask, with %s, or run this in a folder with a tidemark.yaml."
              .formatted(console.spell(Flag.PROJECT)));
    }
    return workspace.build(console).project();
  }

  private static Answer ask(Question question, Lab lab, Warehouse warehouse, FrontEnd console) {
    Answer answer;
    String cause = "";
    try {
      answer = question.ask().test(lab) ? Answer.YES : Answer.NO;
    } catch (Failure failure) {
      answer = warehouse.isRefusal(failure) ? Answer.NO : Answer.UNKNOWN;
      cause =
          "\n     "
              + (answer == Answer.NO ? "BigQuery said: " : "It could not be asked: ")
              + Text.oneLine(failure.getMessage());
    }
    if (lab.isStopping()) {
      throw Failure.cannotRun("Interrupted.");
    }
    boolean fails = answer == Answer.NO && question.isAssumed();
    String text =
        switch (answer) {
              case YES -> "yes  ";
              case NO -> fails ? "NO   " : "no   ";
              case UNKNOWN -> "?    ";
            }
            + question.text()
            + cause
            + "\n     "
            + (fails ? "This assumption fails. " : "")
            + "What depends on it: "
            + question.dependants();
    if (fails || answer == Answer.UNKNOWN) {
      console.failingResult(text);
    } else {
      console.info(text);
    }
    return answer;
  }
}
