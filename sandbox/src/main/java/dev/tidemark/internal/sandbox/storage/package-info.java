/** Tables with their commit logs, and transactions over them. */
@NullMarked
package dev.tidemark.internal.sandbox.storage;

import org.jspecify.annotations.NullMarked;
