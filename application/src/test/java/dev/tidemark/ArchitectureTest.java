package dev.tidemark;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.tidemark.api.Tidemark;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Data flows one way. Between modules, Maven's dependencies hold the same direction. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ArchitectureTest {
  /** Not static, or it would take up the small heap of the tests that follow. */
  private final JavaClasses classes =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("dev.tidemark");

  /** A package may use only those before it. */
  private static final List<String> ORDER =
      List.of(
          "text",
          "problem",
          "value",
          "files",
          "document",
          "model",
          "keys",
          "syntax",
          "rules",
          "load",
          "sql",
          "query",
          "delivery",
          "artifact",
          "output",
          "rest",
          "timeline",
          "importer",
          "rows",
          "profile",
          "export",
          "graph",
          "engine",
          "status",
          "doctor",
          "task");

  /** The same for a consumer's packages. */
  private static final List<String> DELIVERY =
      List.of(
          "plan",
          "check",
          "core",
          "source",
          "rows",
          "definition",
          "audit",
          "sink",
          "view",
          "protocol",
          "script");

  private void checkOrder(String parent, List<String> order) {
    for (int i = 0; i < order.size(); i++) {
      forbid(
          parent + "." + order.get(i) + "..",
          Stream.concat(
              order.stream().skip(i + 1L).map(name -> parent + "." + name + ".."),
              Stream.of("dev.tidemark.api")));
    }
    assertThat(classes.getPackage(parent).getSubpackages())
        .map(each -> each.getRelativeName())
        .containsExactlyInAnyOrderElementsOf(order);
    assertThat(classes.getPackage(parent).getClasses()).isEmpty();
  }

  private void forbid(String user, Stream<String> used) {
    noClasses()
        .that()
        .resideInAPackage(user)
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(used.toArray(String[]::new))
        .check(classes);
  }

  @Test
  void packagesDependOnlyDownwards() {
    checkOrder("dev.tidemark.internal", ORDER);
    checkOrder("dev.tidemark.internal.delivery", DELIVERY);
    forbid("..load.read", Stream.of("..load.bind"));
    slices().matching("dev.tidemark.(**)").should().beFreeOfCycles().check(classes);
  }

  @Test
  void aPlanIsMadeWithoutSqlAndTheCommitNamesNoOperator() {
    forbid("..delivery.plan", Stream.of("..internal.sql"));
    noClasses()
        .that()
        .haveSimpleName("Commit")
        .and()
        .resideInAPackage("..delivery.protocol")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "..delivery.source", "..delivery.rows", "..delivery.sink", "..delivery.view")
        .check(classes);
  }

  @Test
  void otherPackagesSeeOnlyAConsumersPlanAndItsScripts() {
    noClasses()
        .that()
        .resideOutsideOfPackage("..internal.delivery..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            DELIVERY.stream()
                .filter(name -> !List.of("plan", "check", "script").contains(name))
                .map(name -> "..delivery." + name)
                .toArray(String[]::new))
        .check(classes);
  }

  @ParameterizedTest
  @CsvSource({
    "freemarker.., artifact",
    "org.snakeyaml.engine.v2.events.., document",
    "com.fasterxml.., document",
    "com.github.difflib.., output"
  })
  void eachLibraryStaysInOnePackage(String library, String owner) {
    noClasses()
        .that()
        .resideOutsideOfPackage("..internal." + owner)
        .should()
        .dependOnClassesThat()
        .resideInAPackage(library)
        .check(classes);
  }

  @Test
  void theGeneratorOpensNoConnection() {
    noClasses()
        .should()
        .dependOnClassesThat()
        .haveNameMatching("java\\.net\\.(?!URI$|URL$|URLEncoder$).*")
        .check(classes);
  }

  @Test
  void thePublicApiShowsNoInternalType() {
    assertThat(
            Stream.of(Tidemark.class, Tidemark.Result.class)
                .flatMap(type -> Arrays.stream(type.getMethods()))
                .map(method -> method.toGenericString()))
        .noneMatch(signature -> signature.contains(".internal."));
  }
}
