package dev.tidemark.internal.artifact;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.internal.Descriptors;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TemplateOverrideTest {
  @TempDir Path folder;

  private String outcome(String template) {
    Descriptors.of(folder, "table: raw.a\ncolumns: {name: id, type: STRING}\n");
    Descriptors.write(folder, "secret.txt", "the secret");
    Descriptors.write(folder, "templates/table.sql.ftl", template);
    return Descriptors.outcome(folder, null);
  }

  @Test
  void anOverrideCanBuildOnTheOriginal() {
    Descriptors.write(
        folder,
        "templates/_owner.ftl",
        "-- owner: ${literal(\"it's us\")} ${identifier('groups')}\n");
    assertThat(outcome("<#include '_owner.ftl'>\n<#include 'builtin/table.sql.ftl'>"))
        .contains(
            "Do not edit.\n-- owner: 'it\\'s us' `groups`\n",
            "CREATE TABLE IF NOT EXISTS `acme-prod.raw.a`");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "${'java.util.Date'?new()}",
        "${'freemarker.template.utility.ObjectConstructor'?new()('java.util.Date')}",
        "${columns?api.size()}",
        "${name.getClass()}",
        "${.locale_object.getClass()}",
        "<#include '../secret.txt' parse=false>",
        "<#include '/secret.txt' parse=false>",
        "<#include '*/secret.txt' parse=false>",
        "${colums}",
        "<#if name>"
      })
  void whatAnOverrideMayNotDoFailsOnItsLine(String line) {
    assertThat(outcome("-- first\n" + line))
        .startsWith("templates/table.sql.ftl:2:")
        .doesNotContain("the secret");
  }

  @Test
  void aTemplateThatIncludesItselfIsAnError() {
    assertThat(outcome("<#include 'table.sql.ftl'>"))
        .contains("itself without end", "builtin/table.sql.ftl");
  }

  @Test
  void aLinkCannotBringInAFileFromElsewhere() throws IOException {
    outcome("");
    Files.createSymbolicLink(folder.resolve("templates/_link.ftl"), folder.resolve("secret.txt"));
    assertThat(outcome("<#include '_link.ftl'>"))
        .contains("can't be a link")
        .doesNotContain("the secret");
  }

  @Test
  void aPartsFileOfTheUsersOwnDoesNotHideTheBuiltInOne() {
    Descriptors.of(folder, "{table: raw.t, preset: pubsub}");
    Descriptors.write(folder, "templates/_parts.ftl", "<#macro mine>-- mine</#macro>");
    assertThat(Descriptors.outcome(folder, null)).contains("CREATE OR REPLACE VIEW");
    Descriptors.write(
        folder,
        "templates/recent.sql.ftl",
        "<#include '_parts.ftl'><#include 'builtin/recent.sql.ftl'><@mine/>");
    assertThat(Descriptors.outcome(folder, null))
        .contains(";\n-- mine")
        .doesNotContain("warning", "error");
  }

  private String consumerOutcome(String file, String template) {
    Descriptors.of(
        folder, "{table: raw.t, preset: pubsub, appends: {consumers: {name: c, into: mart.t}}}");
    Descriptors.write(
        folder,
        "templates/" + file + ".sql.ftl",
        template.replace("BUILT_IN", "<#include 'builtin/" + file + ".sql.ftl'>"));
    return Descriptors.outcome(folder, null);
  }

  @ParameterizedTest
  @ValueSource(strings = {"consumer", "commit", "definition", "catch_up", "replay", "watermark"})
  void anOverrideMayAddToTheSqlThatDeliversRows(String file) {
    assertThat(consumerOutcome(file, "-- before\nBUILT_IN\n-- after ${name}"))
        .contains("-- before", "-- after `acme-prod.")
        .doesNotContain(": error: ");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          consumer | <#include "/builtin/_delivery.ftl">CREATE PROCEDURE ${name}() BEGIN ${insert}; END; | replaces SQL
          catch_up | <#include "/builtin/_parts.ftl"><@deliver/> | replaces SQL
          replay | SELECT 1; | replaces SQL
          watermark | CREATE TABLE ${name} AS SELECT 1 AS watermark; | replaces SQL
          consumer | <#assign insert = "SELECT 1">BUILT_IN | does not change
          commit | <#assign sql>BUILT_IN</#assign>${sql?replace("1 MINUTE", "1 SECOND")} | changes or leaves out
          replay | <#if false>BUILT_IN</#if> | changes or leaves out
          """)
  void anOverrideThatReplacesThatSqlIsAnErrorWithItsUpgradeStep(
      String file, String template, String message) {
    assertThat(consumerOutcome(file, template))
        .startsWith("templates/" + file + ".sql.ftl:1:1: error:")
        .contains(message, "reduce it to <#include \"builtin/" + file + ".sql.ftl\">");
  }
}
