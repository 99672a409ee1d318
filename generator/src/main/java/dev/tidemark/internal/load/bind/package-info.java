/** Internal: binds each consumer to the tables that it reads and writes. */
@NullMarked
package dev.tidemark.internal.load.bind;

import org.jspecify.annotations.NullMarked;
