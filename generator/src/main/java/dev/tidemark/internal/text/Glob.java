package dev.tidemark.internal.text;

import static java.util.stream.Collectors.joining;

import java.util.Arrays;
import java.util.regex.Pattern;

/** Patterns in which {@code *} stands for any text. */
public final class Glob {
  private Glob() {}

  public static boolean matches(String pattern, String text) {
    return text.matches(
        Arrays.stream(pattern.split("\\*+", -1)).map(Pattern::quote).collect(joining(".*")));
  }
}
