package dev.tidemark.internal.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.problem.Failure;
import dev.tidemark.internal.problem.Location;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.problem.Source;
import java.io.BufferedInputStream;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.jspecify.annotations.Nullable;

/** Decodes text files as editors save them: UTF-8, UTF-16 or UTF-32, with any line ends. */
public final class TextFiles {
  public static final int MAX_BYTES = 32 << 20;

  private TextFiles() {}

  /** The text with LF line ends, or null after reporting why it can't be read. */
  public static @Nullable Source read(Path file, String name, Problems problems) {
    byte[] bytes;
    try (InputStream in = Files.newInputStream(file)) {
      bytes = in.readNBytes(MAX_BYTES + 1);
    } catch (IOException e) {
      problems.error(
          Location.of(name),
          "can't read this file: " + Failure.reason(e),
          "check the path and its permissions");
      return null;
    }
    if (bytes.length > MAX_BYTES) {
      problems.error(
          Location.of(name),
          "this file is larger than the limit of 32 MiB",
          "split it into several files");
      return null;
    }
    return decode(bytes, name, problems);
  }

  /** Opens a file that may be too large to hold, or gzipped, past its byte-order mark. */
  public static BufferedReader open(Path file) throws IOException {
    InputStream plain = Files.newInputStream(file);
    InputStream in =
        new BufferedInputStream(
            file.toString().endsWith(".gz") ? new GZIPInputStream(plain) : plain);
    in.mark(4);
    Charset charset = detect(in.readNBytes(4));
    in.reset();
    BufferedReader reader = new BufferedReader(new InputStreamReader(in, charset));
    reader.mark(1);
    if (reader.read() != '\uFEFF') {
      reader.reset();
    }
    return reader;
  }

  /** A file that ships inside Tidemark, by its path under {@code dev/tidemark}. */
  public static String resource(String path) {
    try (InputStream in = TextFiles.class.getResourceAsStream("/dev/tidemark/" + path)) {
      return new String(requireNonNull(in, path).readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw Failure.io("read the built-in " + path, e);
    }
  }

  /** Drops a byte-order mark, and turns CRLF and CR into LF. */
  public static String normalise(String text) {
    String body = text.startsWith("\uFEFF") ? text.substring(1) : text;
    return body.indexOf('\r') < 0 ? body : body.replace("\r\n", "\n").replace('\r', '\n');
  }

  private static @Nullable Source decode(byte[] bytes, String name, Problems problems) {
    Charset charset = detect(bytes);
    String text = new String(bytes, charset);
    if (text.indexOf('\uFFFD') >= 0) {
      CharBuffer decoded = CharBuffer.allocate(text.length() + 1);
      if (charset.newDecoder().decode(ByteBuffer.wrap(bytes), decoded, true).isError()) {
        int offset = normalise(text.substring(0, decoded.position())).length();
        problems.error(
            new Source(name, normalise(text)).locate(offset),
            "this file is not valid " + charset.name(),
            "save it with the UTF-8 encoding; it may be in Windows-1252 or Latin-1 now");
        return null;
      }
    }
    return new Source(name, normalise(text));
  }

  /** YAML 1.2's rule: a byte-order mark, or else the zero bytes of the first character. */
  private static Charset detect(byte[] bytes) {
    int head = bytes.length < 4 ? -1 : ByteBuffer.wrap(bytes).getInt();
    if (head == 0xFEFF || (head & 0xFFFFFF00) == 0) {
      return Charset.forName("UTF-32BE");
    }
    if (head == 0xFFFE0000 || (head & 0x00FFFFFF) == 0) {
      return Charset.forName("UTF-32LE");
    }
    int first = bytes.length < 2 ? -1 : Short.toUnsignedInt(ByteBuffer.wrap(bytes).getShort());
    if (first == 0xFEFF || (first & 0xFF00) == 0) {
      return StandardCharsets.UTF_16BE;
    }
    return first == 0xFFFE || (first & 0xFF) == 0 ? StandardCharsets.UTF_16LE : UTF_8;
  }

  public static boolean hasResource(String path) {
    return TextFiles.class.getResource("/dev/tidemark/" + path) != null;
  }

  /** The names of the files that ship in the same folder as this one. */
  public static synchronized List<String> resourcesBeside(String path) {
    URI file = URI.create(String.valueOf(TextFiles.class.getResource("/dev/tidemark/" + path)));
    try (FileSystem unused =
            file.getScheme().equals("jar") ? FileSystems.newFileSystem(file, Map.of()) : null;
        Stream<Path> files = Files.list(requireNonNull(Path.of(file).getParent()))) {
      return files.map(each -> String.valueOf(each.getFileName())).sorted().toList();
    } catch (IOException e) {
      throw Failure.io("list the built-in files", e);
    }
  }
}
