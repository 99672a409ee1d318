package dev.tidemark.internal.document;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.util.DefaultIndenter;
import com.fasterxml.jackson.core.util.DefaultPrettyPrinter;
import com.fasterxml.jackson.core.util.Separators;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Writes maps, lists, nodes and plain values as JSON. */
public final class Json {
  private static final JsonFactory FACTORY =
      JsonFactory.builder().enable(StreamWriteFeature.WRITE_BIGDECIMAL_AS_PLAIN).build();
  private static final Pattern BARE =
      Pattern.compile("true|false|-?(0|[1-9]\\d*)(\\.\\d+)?([eE][-+]?\\d+)?");

  private Json() {}

  /** An object that keeps the order of its fields. */
  public static final class Members extends LinkedHashMap<String, @Nullable Object> {
    private static final long serialVersionUID = 1L;

    public Members with(String key, @Nullable Object value) {
      put(key, value);
      return this;
    }
  }

  public static Members object(String key, @Nullable Object value) {
    return new Members().with(key, value);
  }

  public static String compact(@Nullable Object value) {
    return write(value, null);
  }

  public static String pretty(@Nullable Object value) {
    DefaultIndenter indenter = new DefaultIndenter("  ", "\n");
    Separators separators =
        Separators.createDefaultInstance()
            .withObjectFieldValueSpacing(Separators.Spacing.AFTER)
            .withArrayEmptySeparator("")
            .withObjectEmptySeparator("");
    return write(
        value,
        new DefaultPrettyPrinter(separators)
            .withObjectIndenter(indenter)
            .withArrayIndenter(indenter));
  }

  private static String write(@Nullable Object value, @Nullable DefaultPrettyPrinter printer) {
    StringWriter text = new StringWriter();
    try (JsonGenerator out = FACTORY.createGenerator(text)) {
      emit(value, out.setPrettyPrinter(printer));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return text.toString();
  }

  private static void emit(@Nullable Object value, JsonGenerator out) throws IOException {
    if (value instanceof Map<?, ?> map) {
      out.writeStartObject();
      for (Map.Entry<?, ?> entry : map.entrySet()) {
        out.writeFieldName(String.valueOf(entry.getKey()));
        emit(entry.getValue(), out);
      }
      out.writeEndObject();
    } else if (value instanceof Collection<?> items) {
      out.writeStartArray();
      for (Object item : items) {
        emit(item, out);
      }
      out.writeEndArray();
    } else if (value instanceof Node.Mapping mapping) {
      emit(mapping.entries(), out);
    } else if (value instanceof Node.Entry entry) {
      emit(entry.value(), out);
    } else if (value instanceof Node.Sequence list) {
      emit(list.items(), out);
    } else if (value instanceof Node.Scalar scalar
        && scalar.plain()
        && BARE.matcher(scalar.text()).matches()) {
      out.writeRawValue(scalar.text());
    } else if (value instanceof Node.Scalar scalar) {
      emit(scalar.isNull() ? null : scalar.text(), out);
    } else if (value == null || value instanceof Number || value instanceof Boolean) {
      out.writeObject(value);
    } else {
      out.writeString(value.toString());
    }
  }
}
