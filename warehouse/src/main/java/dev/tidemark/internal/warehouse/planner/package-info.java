/** Internal: the pure function that works a plan out from a build and the live objects. */
@NullMarked
package dev.tidemark.internal.warehouse.planner;

import org.jspecify.annotations.NullMarked;
