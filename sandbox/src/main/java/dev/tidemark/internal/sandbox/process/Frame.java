package dev.tidemark.internal.sandbox.process;

import com.google.protobuf.ByteString;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;

/**
 * One message between Tidemark and its child.
 *
 * @param id joins a reply to its call; zero for a sign of life
 * @param label the method of a call, or the status code of a reply
 */
record Frame(long id, String label, ByteString body) {
  /** The child's first bytes. Whatever a wrapper or the JVM prints before them is skipped. */
  static final String GREETING = "\0tidemark engine\0";

  static final Frame ALIVE = new Frame(0, "", ByteString.EMPTY);

  static Frame read(DataInputStream in) throws IOException {
    long id = in.readLong();
    String label = in.readUTF();
    int length = in.readInt();
    byte[] body = in.readNBytes(Math.max(0, length));
    if (body.length != length) {
      throw new EOFException();
    }
    return new Frame(id, label, ByteString.copyFrom(body));
  }

  void write(DataOutputStream out) throws IOException {
    synchronized (out) {
      out.writeLong(id);
      out.writeUTF(label);
      out.writeInt(body.size());
      body.writeTo(out);
      out.flush();
    }
  }
}
