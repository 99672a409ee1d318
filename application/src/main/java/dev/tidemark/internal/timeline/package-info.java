/** Internal: offline tests as values, read from the files under {@code tests/}. */
@NullMarked
package dev.tidemark.internal.timeline;

import org.jspecify.annotations.NullMarked;
