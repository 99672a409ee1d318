package dev.tidemark.internal.artifact;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.files.TextFiles;
import dev.tidemark.internal.problem.Location;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.problem.Source;
import dev.tidemark.internal.text.Suggestions;
import freemarker.core.Environment;
import freemarker.core.InvalidReferenceException;
import freemarker.core.ParseException;
import freemarker.core.TemplateClassResolver;
import freemarker.template.Configuration;
import freemarker.template.TemplateException;
import freemarker.template.TemplateExceptionHandler;
import java.io.IOException;
import java.io.StringWriter;
import java.util.Locale;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Lays drafts out with FreeMarker. */
final class Renderer {

  private final TemplateFiles files;
  private final Configuration freemarker = new Configuration(Configuration.VERSION_2_3_34);

  Renderer(TemplateFiles files) {
    this.files = files;
    freemarker.setTemplateLoader(files);
    freemarker.setTemplateUpdateDelayMilliseconds(Long.MAX_VALUE);
    freemarker.setObjectWrapper(new TemplateValues());
    freemarker.setNewBuiltinClassResolver(TemplateClassResolver.ALLOWS_NOTHING_RESOLVER);
    freemarker.setAPIBuiltinEnabled(false);
    freemarker.setTemplateExceptionHandler(TemplateExceptionHandler.RETHROW_HANDLER);
    freemarker.setLogTemplateExceptions(false);
    freemarker.setLocale(Locale.ROOT);
    freemarker.setLocalizedLookup(false);
    freemarker.setNumberFormat("computer");
    freemarker.setTabSize(1);
    TemplateValues.FUNCTIONS.forEach(freemarker::setSharedVariable);
  }

  /** Null after reporting what is wrong with the template. */
  @Nullable Artifact render(Draft draft, Problems problems) {
    String template = draft.template;
    if (!FixedBodies.isIncluded(draft, files, problems)) {
      return null;
    }
    StringWriter out = new StringWriter(1024 + (draft.body == null ? 0 : draft.body.length()));
    String sql;
    // The header is not the template's to drop: leftovers are found by it.
    out.write(SqlFile.headerFor(draft.at));
    try {
      Environment run =
          freemarker.getTemplate(template).createProcessingEnvironment(draft.variables, out);
      run.process();
      sql = out.toString();
      if (!FixedBodies.isKept(draft, files, run, sql, problems)) {
        return null;
      }
    } catch (ParseException e) {
      problems.error(
          locate(e.getTemplateName(), e.getLineNumber(), e.getColumnNumber(), template),
          summary(e.getEditorMessage()),
          "see FreeMarker's manual for the syntax");
      return null;
    } catch (TemplateException e) {
      report(e, draft, problems);
      return null;
    } catch (IOException | StackOverflowError e) {
      problems.error(
          locate(template, 1, 1, template),
          e instanceof IOException
              ? summary(String.valueOf(e.getMessage()))
              : "this template includes or calls itself without end",
          "to build on the original, include builtin/" + template);
      return null;
    }
    sql = TextFiles.normalise(sql);
    if (!sql.endsWith(";\n")) {
      sql = sql.stripTrailing() + "\n";
    }
    return draft.finish.apply(
        new SqlFile(draft.path, sql, draft.at, files.override(template), draft.isMachinery));
  }

  private void report(TemplateException error, Draft draft, Problems problems) {
    String template = draft.template;
    if (error.getCause() instanceof ParseException included) {
      problems.error(
          locate(
              included.getTemplateName(),
              included.getLineNumber(),
              included.getColumnNumber(),
              template),
          summary(included.getEditorMessage()),
          "see FreeMarker's manual for the syntax");
      return;
    }
    Location at =
        locate(
            error.getTemplateSourceName(),
            requireNonNullElse(error.getLineNumber(), 1),
            requireNonNullElse(error.getColumnNumber(), 1),
            template);
    String blamed = error.getBlamedExpressionString();
    if (error instanceof InvalidReferenceException && blamed != null) {
      problems.error(
          at,
          "this template has no variable '" + blamed + "'",
          Suggestions.hint(blamed, new TreeSet<>(draft.variables.keySet())));
    } else {
      problems.error(
          at,
          summary(error.getMessageWithoutStackTop()),
          "a template sees its variables and the files of its own folder, and nothing else");
    }
  }

  private Location locate(@Nullable String file, int line, int column, String template) {
    Source source = files.override(file);
    if (source != null) {
      return new Location(source, Math.max(1, line), Math.max(1, column));
    }
    Source caller = files.override(template);
    return caller == null ? Location.of("templates/" + template) : caller.start();
  }

  /** FreeMarker's messages go on with tips and with its own configuration. */
  private static String summary(String message) {
    return message
        .split("\n\n|----|\nThe name was interpreted|\nWas expecting", 2)[0]
        .replaceAll("\\s+", " ")
        .strip();
  }
}
