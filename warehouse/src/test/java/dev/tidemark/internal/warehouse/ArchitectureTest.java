package dev.tidemark.internal.warehouse;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;

/** Planning and reporting can't reach BigQuery. */
class ArchitectureTest {
  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("dev.tidemark.internal.warehouse");

  @Test
  void packagesDependOnlyDownwards() {
    layeredArchitecture()
        .consideringOnlyDependenciesInLayers()
        .layer("live")
        .definedBy("..warehouse.live")
        .layer("client")
        .definedBy("..warehouse.client")
        .layer("plan")
        .definedBy("..warehouse.plan")
        .layer("access")
        .definedBy("..planner.access")
        .layer("diff")
        .definedBy("..planner.diff")
        .layer("consumer")
        .definedBy("..planner.consumer")
        .layer("planner")
        .definedBy("..warehouse.planner")
        .layer("report")
        .definedBy("..warehouse.report")
        .layer("engine")
        .definedBy("..warehouse")
        .whereLayer("live")
        .mayNotAccessAnyLayer()
        .whereLayer("client")
        .mayOnlyAccessLayers("live")
        .whereLayer("plan")
        .mayOnlyAccessLayers("live")
        .whereLayer("access")
        .mayOnlyAccessLayers("plan", "live")
        .whereLayer("diff")
        .mayOnlyAccessLayers("access", "plan", "live")
        .whereLayer("consumer")
        .mayOnlyAccessLayers("diff", "plan", "live")
        .whereLayer("planner")
        .mayOnlyAccessLayers("consumer", "diff", "access", "plan", "live")
        .whereLayer("report")
        .mayOnlyAccessLayers("plan", "live")
        .ensureAllClassesAreContainedInArchitecture()
        .check(CLASSES);
  }

  @Test
  void onlyTheClientPackageUsesGoogleCloud() {
    noClasses()
        .that()
        .resideOutsideOfPackage("..warehouse.client")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "com.google.cloud..", "com.google.auth..", "com.google.api.client.http..")
        .check(CLASSES);
  }
}
