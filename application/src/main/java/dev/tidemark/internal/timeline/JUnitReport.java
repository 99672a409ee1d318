package dev.tidemark.internal.timeline;

import static java.util.stream.Collectors.joining;

import dev.tidemark.internal.problem.Problem;
import java.io.StringWriter;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import javax.xml.stream.XMLOutputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamWriter;

/** Results as JUnit XML, which CI servers read. Each test file is a class. */
public final class JUnitReport {
  private JUnitReport() {}

  /** The analysis of the generated SQL is a case of its own, which its problems fail. */
  public static String of(List<Problem> analysis, List<TestResult> results) {
    StringWriter text = new StringWriter();
    try {
      XMLStreamWriter xml = XMLOutputFactory.newDefaultFactory().createXMLStreamWriter(text);
      xml.writeStartDocument("UTF-8", "1.0");
      xml.writeCharacters("\n");
      xml.writeStartElement("testsuite");
      xml.writeAttribute("name", "tidemark");
      xml.writeAttribute("tests", Integer.toString(results.size() + 1));
      long failures = results.stream().filter(result -> result.failure() != null).count();
      xml.writeAttribute("failures", Long.toString(failures + (analysis.isEmpty() ? 0 : 1)));
      xml.writeAttribute("errors", "0");
      testCase(
          xml,
          "sql",
          "the generated SQL is valid",
          Duration.ZERO,
          analysis.stream().map(Problem::render).collect(joining("\n")));
      for (TestResult result : results) {
        Timeline test = result.timeline();
        testCase(
            xml,
            test.at().source().name(),
            test.name(),
            result.took(),
            result.failure() == null ? "" : result.failure().render());
      }
      xml.writeCharacters("\n");
      xml.writeEndDocument();
    } catch (XMLStreamException e) {
      throw new IllegalStateException(e);
    }
    return text + "\n";
  }

  private static void testCase(
      XMLStreamWriter xml, String file, String name, Duration took, String failure)
      throws XMLStreamException {
    xml.writeCharacters("\n  ");
    xml.writeStartElement("testcase");
    xml.writeAttribute("classname", legal(file));
    xml.writeAttribute("name", legal(name));
    xml.writeAttribute("time", BigDecimal.valueOf(took.toMillis(), 3).toPlainString());
    if (!failure.isEmpty()) {
      xml.writeStartElement("failure");
      xml.writeAttribute("message", legal(failure.lines().findFirst().orElse("")));
      xml.writeCharacters(legal(failure));
      xml.writeEndElement();
    }
    xml.writeEndElement();
  }

  /** XML has no way to write most control characters. */
  private static String legal(String text) {
    return text.replaceAll("[^\\n\\x20-\\uD7FF\\uE000-\\uFFFD\\x{10000}-\\x{10FFFF}]", " ");
  }
}
