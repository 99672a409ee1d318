/** Internal: how one object differs from its deployed self. */
@NullMarked
package dev.tidemark.internal.warehouse.planner.diff;

import org.jspecify.annotations.NullMarked;
