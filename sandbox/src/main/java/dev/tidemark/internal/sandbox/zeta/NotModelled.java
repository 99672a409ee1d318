package dev.tidemark.internal.sandbox.zeta;

/** The script needs something that the sandbox lacks. No handler or expectation can hide that. */
public final class NotModelled extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public NotModelled(String what) {
    super("The sandbox does not model " + what + ".", null, false, false);
  }
}
