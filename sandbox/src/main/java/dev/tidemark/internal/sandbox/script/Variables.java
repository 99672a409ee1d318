package dev.tidemark.internal.sandbox.script;

import com.google.zetasql.ZetaSQLType.TypeProto;
import com.google.zetasql.ZetaSQLValue.ValueProto;
import dev.tidemark.internal.sandbox.zeta.Scope;
import dev.tidemark.internal.sandbox.zeta.SqlError;
import dev.tidemark.internal.text.Text;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The script variables of nested blocks. */
final class Variables {
  private final Deque<Map<String, Scope.Variable>> blocks =
      new ArrayDeque<>(List.of(new HashMap<>()));

  /** Runs a block, whose variables end with it. */
  void inBlock(Runnable body) {
    blocks.push(new HashMap<>());
    try {
      body.run();
    } finally {
      blocks.pop();
    }
  }

  void declare(String name, Scope.Variable variable) {
    if (find(name) != null) {
      throw new SqlError("Variable '" + name + "' redeclaration");
    }
    blocks.getFirst().put(Text.lower(name), variable);
  }

  Scope.@Nullable Variable find(String name) {
    return blocks.stream()
        .map(block -> block.get(Text.lower(name)))
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(null);
  }

  TypeProto typeOf(String name) {
    Scope.Variable variable = find(name);
    if (variable == null) {
      throw new SqlError("Undeclared variable: " + name);
    }
    return variable.type();
  }

  void set(String name, ValueProto value) {
    blocks.forEach(
        block ->
            block.computeIfPresent(
                Text.lower(name), (unused, old) -> new Scope.Variable(old.type(), value)));
  }
}
