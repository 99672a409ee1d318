package dev.tidemark.internal.profile;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Locale;

/** A drawing whose looks come from the report's style sheet, by class. */
final class Svg {
  private final StringBuilder out = new StringBuilder();

  Svg(int width, int height, String description) {
    out.append("<svg viewBox=\"0 0 ")
        .append(width)
        .append(' ')
        .append(height)
        .append("\" role=\"img\" aria-label=\"")
        .append(escape(description))
        .append("\">\n");
  }

  static String escape(String text) {
    return text.replace("&", "&amp;")
        .replace("<", "&lt;")
        .replace(">", "&gt;")
        .replace("\"", "&quot;");
  }

  void line(String style, double x1, double y1, double x2, double y2) {
    path(style, List.of(new Point(x1, y1), new Point(x2, y2)));
  }

  record Point(double x, double y) {}

  void path(String style, List<Point> points) {
    out.append("<polyline class=\"")
        .append(style)
        .append("\" points=\"")
        .append(
            points.stream()
                .map(point -> number(point.x()) + "," + number(point.y()))
                .distinct()
                .collect(joining(" ")))
        .append("\"/>\n");
  }

  void dot(String style, double x, double y, String tooltip) {
    out.append("<circle r=\"4\" class=\"")
        .append(style)
        .append("\" cx=\"")
        .append(number(x))
        .append("\" cy=\"")
        .append(number(y))
        .append("\"><title>")
        .append(escape(tooltip))
        .append("</title></circle>\n");
  }

  void text(String style, double x, double y, String text) {
    out.append("<text class=\"")
        .append(style)
        .append("\" x=\"")
        .append(number(x))
        .append("\" y=\"")
        .append(number(y))
        .append("\">")
        .append(escape(text))
        .append("</text>\n");
  }

  private static String number(double value) {
    return String.format(Locale.ROOT, "%.1f", value);
  }

  @Override
  public String toString() {
    return out + "</svg>";
  }
}
