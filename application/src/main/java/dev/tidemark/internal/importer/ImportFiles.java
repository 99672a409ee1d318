package dev.tidemark.internal.importer;

import dev.tidemark.internal.document.Documents;
import dev.tidemark.internal.document.Node;
import dev.tidemark.internal.files.TextFiles;
import dev.tidemark.internal.load.read.SchemaFile;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.problem.Source;
import dev.tidemark.internal.text.Text;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Tells each file's format by its content, and reads the tables in it. */
public final class ImportFiles {
  /** A tool whose files are programs. The pattern's first group is where one gives itself away. */
  private record Tool(String name, Pattern sign) {}

  private static final List<Tool> TOOLS =
      List.of(
          new Tool(
              "Terraform",
              Pattern.compile("(?m)^\\s*+(resource|module)\\s++\"[\\w-]++\"\\s*+[\"{]")),
          new Tool(
              "Dataform",
              Pattern.compile(
                  "(?m)^\\h*+((?:config|declare\\()\\s*+\\{|(?:publish|operate)\\([\"'`])")));

  private static final Pattern CREATE =
      Pattern.compile("(?im)(^|;|\\*/)\\s*+CREATE\\s++(OR\\s++REPLACE\\s++)?TABLE\\s");
  private static final Pattern DOCUMENT =
      Pattern.compile("(?m)\\A\\s*+[\\[{]|^(- +)?(name|fields|schema|sources|version):");

  private final Placeholders placeholders;
  private final String datasetOption;

  /** dbt's files are read last, because its catalog has the types of its sources. */
  private final List<Node> dbtSources = new ArrayList<>();

  private final List<Node> dbtCatalogs = new ArrayList<>();

  private ImportFiles(Placeholders placeholders, String datasetOption) {
    this.placeholders = placeholders;
    this.datasetOption = datasetOption;
  }

  /** If a file does not name its table, the table is named after the file. */
  public static List<Candidate> read(
      List<Path> files, Placeholders placeholders, String datasetOption, Problems problems) {
    ImportFiles reader = new ImportFiles(placeholders, datasetOption);
    List<Candidate> tables = new ArrayList<>();
    for (Path file : files) {
      Source source = TextFiles.read(file, file.toString(), problems);
      if (source != null) {
        Problems found = new Problems();
        tables.addAll(reader.tables(source, file, found));
        problems.addAll(found);
      }
    }
    DbtCatalog catalog = new DbtCatalog(reader.dbtCatalogs);
    tables.addAll(
        reader.dbtSources.isEmpty()
            ? catalog.tables(problems)
            : new DbtSources(catalog, placeholders, problems).read(reader.dbtSources));
    return tables;
  }

  private List<Candidate> tables(Source source, Path file, Problems problems) {
    String text = source.text();
    placeholders.startFile();
    // Dataform's own files may have a key at the start of a line, as YAML does.
    boolean document =
        !Text.lower(source.name()).endsWith(".sqlx") && DOCUMENT.matcher(text).find();
    for (Tool tool : TOOLS) {
      Matcher sign = tool.sign().matcher(text);
      if (!document && sign.find()) {
        problems.error(
            source.locate(sign.start(1)),
            "this is %1$s, whose tables only %1$s can work out".formatted(tool.name()),
            "import its tables from their live dataset, with import " + datasetOption);
        return List.of();
      }
    }
    DdlExport export = new DdlExport(placeholders, problems);
    boolean sql = Text.lower(source.name()).endsWith(".sql");
    if (!sql && !document && DdlExport.isCsv(text)) {
      return atLeastOne(export.readCsv(source), source, problems);
    }
    if (sql || (!document && CREATE.matcher(text).find())) {
      Source filled = new Source(source.name(), placeholders.fill(text));
      return atLeastOne(
          new DdlScript(placeholders, problems).read(filled.text(), filled::locate),
          source,
          problems);
    }
    List<Node> parsed =
        InlineSchema.matches(text)
            ? List.of(InlineSchema.read(source, problems))
            : Documents.parse(source, problems);
    if (problems.hasErrors()) {
      return List.of();
    }
    if (DdlExport.isJson(parsed)) {
      return atLeastOne(export.readJson(parsed), source, problems);
    }
    if (parsed.stream().anyMatch(DbtCatalog::isOne)) {
      dbtCatalogs.addAll(parsed);
      return List.of();
    }
    List<Node> documents = parsed.stream().map(placeholders::fill).toList();
    if (documents.stream()
        .anyMatch(each -> each.get("sources") != null || each.get("models") != null)) {
      documents.stream().filter(each -> each.get("sources") != null).forEach(dbtSources::add);
      if (documents.stream().allMatch(each -> DbtColumns.list(each, "sources").isEmpty())
          || documents.get(0).get("child_map") != null) {
        problems.error(
            source.start(),
            "this file of dbt's lists no sources with their tables",
            "import a sources file, or the target/catalog.json that 'dbt docs generate' writes");
      }
      return List.of();
    }
    SchemaFile schema = SchemaFile.of(documents, source.name(), problems);
    return schema == null ? List.of() : List.of(Candidate.of(schema, file));
  }

  private static List<Candidate> atLeastOne(
      List<Candidate> tables, Source source, Problems problems) {
    if (tables.isEmpty() && !problems.hasErrors()) {
      problems.error(
          source.start(),
          "this file describes no table that can be imported",
          "of SQL, import reads the CREATE TABLE statements that list their columns");
    }
    return tables;
  }
}
