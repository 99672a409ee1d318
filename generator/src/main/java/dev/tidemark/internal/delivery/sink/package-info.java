/** Turns a batch into a change of the target, and writes it. */
@NullMarked
package dev.tidemark.internal.delivery.sink;

import org.jspecify.annotations.NullMarked;
