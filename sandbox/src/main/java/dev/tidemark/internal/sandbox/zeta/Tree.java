package dev.tidemark.internal.sandbox.zeta;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Parser;
import com.google.protobuf.WireFormat;
import com.google.zetasql.ParseLocationRangeProto;
import dev.tidemark.internal.text.Text;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A node of ZetaSQL's parse tree or resolved tree. Their protocol buffers model inheritance with
 * {@code Any...} wrappers and {@code parent} fields; this hides both. It reads the wire format
 * itself, because the generated classes decode by reflection, which took most of an analysis.
 */
public final class Tree {
  private static final Object UNREAD = new Object();
  private static final String ANY = "Any";
  private static final List<String> PREFIXES = List.of("AST", "Resolved", "AnyAST", "AnyResolved");

  private final Map<String, Object> fields = new LinkedHashMap<>();
  private final List<Descriptor> types = new ArrayList<>(4);
  private final byte[] script;
  private String kind = "";

  private Tree(byte[] script) {
    this.script = script;
  }

  /** A reply whose fields hold trees. ZetaSQL's positions are offsets into the script's bytes. */
  static Tree ofReply(Descriptor type, ByteString reply, byte[] script) {
    Tree root = new Tree(script);
    try {
      root.read(type, reply.newCodedInput());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return root;
  }

  private void read(Descriptor type, CodedInputStream in) throws IOException {
    types.add(type);
    String name = type.getName();
    boolean wrapper = name.startsWith(ANY);
    if (kind.isEmpty() && !wrapper && isNode(type)) {
      kind =
          name.substring(
              name.startsWith("AST") ? "AST".length() : "Resolved".length(),
              name.length() - "Proto".length());
    }
    for (int tag = in.readTag(); tag != 0; tag = in.readTag()) {
      FieldDescriptor field = type.findFieldByNumber(WireFormat.getTagFieldNumber(tag));
      if (field == null) {
        in.skipField(tag);
      } else if (field.getType() == FieldDescriptor.Type.MESSAGE
          && isNode(field.getMessageType())) {
        Tree target = wrapper || field.getName().equals("parent") ? this : new Tree(script);
        int outer = in.pushLimit(in.readRawVarint32());
        target.read(field.getMessageType(), in);
        in.popLimit(outer);
        if (target != this) {
          put(field, target);
        }
      } else {
        readValue(field, tag, in);
      }
    }
  }

  private void readValue(FieldDescriptor field, int tag, CodedInputStream in) throws IOException {
    if (field.isRepeated()) {
      skip(field, tag, in);
      return;
    }
    switch (field.getType()) {
      case MESSAGE -> put(field, in.readBytes());
      case STRING -> put(field, in.readString());
      case BOOL -> put(field, in.readBool());
      case INT64 -> put(field, in.readInt64());
      case ENUM ->
          put(
              field,
              field.getEnumType().findValueByNumberCreatingIfUnknown(in.readEnum()).getName());
      default -> skip(field, tag, in);
    }
  }

  /** Nothing reads such values so far, and asking for one is an error instead of empty text. */
  private void skip(FieldDescriptor field, int tag, CodedInputStream in) throws IOException {
    fields.put(field.getName(), UNREAD);
    in.skipField(tag);
  }

  /** Null for a field that this kind of node has, but that is not set. */
  private @Nullable Object scalar(String field) {
    Object value = fields.get(field);
    if (UNREAD.equals(value)
        || (value == null
            && types.stream().allMatch(type -> type.findFieldByName(field) == null))) {
      throw new IllegalArgumentException(kind + " has no readable field " + field);
    }
    return value;
  }

  @SuppressWarnings("unchecked") // Only this method makes the lists.
  private void put(FieldDescriptor field, Object value) {
    if (field.isRepeated()) {
      ((List<Object>) fields.computeIfAbsent(field.getName(), unused -> new ArrayList<>()))
          .add(value);
    } else {
      fields.put(field.getName(), value);
    }
  }

  private static boolean isNode(Descriptor type) {
    for (String prefix : PREFIXES) {
      if (type.getName().startsWith(prefix)) {
        return true;
      }
    }
    return false;
  }

  /** The node's class without its prefix, such as {@code IfStatement} or {@code TableScan}. */
  public String kind() {
    return kind;
  }

  public boolean is(String wanted) {
    return kind.equals(wanted);
  }

  public @Nullable Tree find(String field) {
    return fields.get(field) instanceof Tree child ? child : null;
  }

  public Tree child(String field) {
    return requireNonNull(find(field), () -> kind + " has no " + field);
  }

  /** The nodes at the end of a path of fields; none if any is missing. */
  public List<Tree> children(String... path) {
    List<Tree> nodes = List.of(this);
    for (String field : path) {
      nodes = nodes.stream().flatMap(node -> trees(node.fields.get(field))).toList();
    }
    return nodes;
  }

  public List<Tree> allChildren() {
    List<Tree> children = new ArrayList<>();
    for (Object value : fields.values()) {
      if (value instanceof Tree child) {
        children.add(child);
      } else if (value instanceof List<?> list) {
        for (Object each : list) {
          if (each instanceof Tree child) {
            children.add(child);
          }
        }
      }
    }
    return children;
  }

  /** This node and everything below it. */
  public Stream<Tree> descendants() {
    return Stream.concat(Stream.of(this), allChildren().stream().flatMap(Tree::descendants));
  }

  private static Stream<Tree> trees(@Nullable Object value) {
    Stream<?> values = value instanceof List<?> list ? list.stream() : Stream.ofNullable(value);
    return values.filter(Tree.class::isInstance).map(Tree.class::cast);
  }

  /** A field that holds another kind of message, such as a type. */
  public <T> @Nullable T value(String field, Parser<T> parser) {
    try {
      return scalar(field) instanceof ByteString bytes ? parser.parseFrom(bytes) : null;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A text, number, flag or enum field as text; empty if it is not set. */
  public String string(String field) {
    return String.valueOf(requireNonNullElse(scalar(field), ""));
  }

  public boolean flag(String field) {
    return string(field).equals("true");
  }

  /** An identifier, or a path of them joined by dots, without quotes. */
  public String name() {
    return is("Identifier")
        ? string("id_string")
        : children("names").stream().map(Tree::name).collect(joining("."));
  }

  public int start() {
    return range().getStart();
  }

  public int end() {
    return range().getEnd();
  }

  private ParseLocationRangeProto range() {
    return requireNonNull(value("parse_location_range", ParseLocationRangeProto.parser()));
  }

  public String text() {
    return slice(start(), end());
  }

  public String slice(int from, int to) {
    return new String(script, from, to - from, UTF_8);
  }

  public int line() {
    return 1 + (int) IntStream.range(0, start()).filter(i -> script[i] == '\n').count();
  }

  /** The kind as a message names it: "merge statement". */
  public String label() {
    return Text.lower(kind.replaceAll("(?<=[a-z])(?=[A-Z])", " "));
  }
}
