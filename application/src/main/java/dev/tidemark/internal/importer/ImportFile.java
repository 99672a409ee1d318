package dev.tidemark.internal.importer;

import dev.tidemark.internal.document.Documents;
import dev.tidemark.internal.document.Node;
import dev.tidemark.internal.files.TextFiles;
import dev.tidemark.internal.load.SchemaFile;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.problem.Source;
import dev.tidemark.internal.text.Text;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Tells a file's format by its content, and reads the tables in it. */
public final class ImportFile {
  private static final Pattern TERRAFORM =
      Pattern.compile("(?m)^\\s*+(resource|module)\\s++\"[\\w-]++\"\\s*+[\"{]");
  private static final Pattern CREATE =
      Pattern.compile("(?im)(^|;|\\*/)\\s*+CREATE\\s++(OR\\s++REPLACE\\s++)?TABLE\\s");
  private static final Pattern DOCUMENT =
      Pattern.compile("(?m)\\A\\s*+[\\[{]|^(- +)?(name|fields|schema|sources|version):");

  private ImportFile() {}

  /** If a file does not name its table, the table is named after the file. */
  public static List<Candidate> read(Path file, String datasetOption, Problems problems) {
    Source source = TextFiles.read(file, file.toString(), problems);
    if (source == null) {
      return List.of();
    }
    Problems found = new Problems();
    List<Candidate> tables = tables(source, file, datasetOption, found);
    if (tables.isEmpty() && !found.hasErrors()) {
      found.error(
          source.start(),
          "this file describes no table that can be imported",
          "import reads CREATE TABLE, JSON or YAML schemas, name:type text, and dbt sources with"
              + " data types");
    }
    problems.addAll(found);
    return tables;
  }

  private static List<Candidate> tables(
      Source source, Path file, String datasetOption, Problems problems) {
    String text = source.text();
    Matcher terraform = TERRAFORM.matcher(text);
    boolean document = DOCUMENT.matcher(text).find();
    if (terraform.find() && !document) {
      problems.error(
          source.locate(terraform.start(1)),
          "this is Terraform, whose tables only Terraform can work out",
          "import the tables that it created from their live dataset, with import "
              + datasetOption);
      return List.of();
    }
    if (Text.lower(source.name()).endsWith(".sql") || (!document && CREATE.matcher(text).find())) {
      return DdlReader.read(source, problems);
    }
    List<Node> documents =
        InlineSchema.matches(text)
            ? List.of(InlineSchema.read(source, problems))
            : Documents.parse(source, problems);
    if (problems.hasErrors()) {
      return List.of();
    }
    if (documents.stream().anyMatch(each -> each.get("sources") != null)) {
      return documents.stream().flatMap(each -> DbtSources.read(each, problems).stream()).toList();
    }
    SchemaFile schema = SchemaFile.of(documents, source.name(), problems);
    return schema == null ? List.of() : List.of(Candidate.of(schema, file));
  }
}
