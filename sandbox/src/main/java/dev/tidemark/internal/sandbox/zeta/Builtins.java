package dev.tidemark.internal.sandbox.zeta;

import com.google.zetasql.FunctionProtos;
import com.google.zetasql.ZetaSQLFunction.FunctionSignatureId;
import com.google.zetasql.ZetaSQLOptionsProto.ZetaSQLBuiltinFunctionOptionsProto;
import dev.tidemark.internal.text.Text;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Setting up the built-in functions is most of a small call, so a call asks only for those that it
 * names.
 */
final class Builtins {
  private static final Pattern WORD = Pattern.compile("[A-Za-z_]\\w*");

  final ZetaSQLBuiltinFunctionOptionsProto all;
  private final Set<FunctionSignatureId> operators = EnumSet.noneOf(FunctionSignatureId.class);
  private final Set<String> paths = new HashSet<>();
  private final Map<String, List<FunctionSignatureId>> byName = new HashMap<>();

  Builtins(ZetaSQLBuiltinFunctionOptionsProto all, List<FunctionProtos.FunctionProto> functions) {
    this.all = all;
    for (FunctionProtos.FunctionProto function : functions) {
      List<FunctionSignatureId> ids =
          function.getSignatureList().stream()
              .map(signature -> FunctionSignatureId.forNumber((int) signature.getContextId()))
              .filter(Objects::nonNull)
              .toList();
      String name = function.getNamePath(function.getNamePathCount() - 1);
      paths.add(Text.upper(String.join(".", function.getNamePathList())));
      if (name.startsWith("$")) {
        operators.addAll(ids);
      }
      Stream.of(name, function.getOptions().getAliasName())
          .forEach(
              word ->
                  byName
                      .computeIfAbsent(Text.lower(word), unused -> new ArrayList<>())
                      .addAll(ids));
    }
  }

  /** The name is in upper case, with its family. */
  boolean has(String function) {
    return paths.contains(function);
  }

  /** The operators, and each function whose name is a word of the SQL. */
  ZetaSQLBuiltinFunctionOptionsProto namedIn(String sql) {
    Set<FunctionSignatureId> ids = EnumSet.copyOf(operators);
    WORD.matcher(sql)
        .results()
        .forEach(word -> ids.addAll(byName.getOrDefault(Text.lower(word.group()), List.of())));
    return all.toBuilder().addAllIncludeFunctionIds(ids).build();
  }
}
