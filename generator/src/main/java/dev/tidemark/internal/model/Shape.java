package dev.tidemark.internal.model;

import dev.tidemark.internal.problem.Location;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A part of a descriptor without its names, its descriptions and where it was written, so that the
 * members of a union can be compared by what they mean.
 *
 * <p>It is read from the records by reflection, so that a new key is part of it without anyone
 * remembering to add it.
 */
public final class Shape {
  private static final Set<Class<?>> LEFT_OUT =
      Set.of(Location.class, TableName.class, ObjectName.class, TableOptions.class);
  private static final ClassValue<List<Field>> COMPONENTS =
      new ClassValue<>() {
        @Override
        protected List<Field> computeValue(Class<?> type) {
          List<Field> fields = new ArrayList<>();
          for (Field field : type.getDeclaredFields()) {
            if (!Modifier.isStatic(field.getModifiers())
                && !LEFT_OUT.contains(field.getType())
                && !field.getName().equals("description")) {
              field.setAccessible(true);
              fields.add(field);
            }
          }
          return fields;
        }
      };

  private Shape() {}

  /** Text that is equal for two descriptors only if they have one shape. */
  public static String of(Record descriptor) {
    StringBuilder text = new StringBuilder();
    write(descriptor, text);
    return text.toString();
  }

  private static void write(@Nullable Object value, StringBuilder text) {
    text.append('(');
    if (value instanceof Record) {
      // Two variants of a sealed type can have the same components.
      text.append(value.getClass().getName());
      for (Field field : COMPONENTS.get(value.getClass())) {
        write(read(field, value), text);
      }
    } else if (value instanceof Collection<?> items) {
      items.forEach(item -> write(item, text));
    } else if (value instanceof Map<?, ?> map) {
      map.forEach((key, item) -> write(Arrays.asList(key, item), text));
    } else if (value != null) {
      // With its length in front, no text can pass for the end of a value.
      String plain = value.toString();
      text.append(plain.length()).append(':').append(plain);
    }
    text.append(')');
  }

  private static @Nullable Object read(Field field, Object record) {
    try {
      return field.get(record);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }
}
