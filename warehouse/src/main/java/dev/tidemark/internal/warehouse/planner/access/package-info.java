/** Internal: who can read what, before and after a plan. */
@NullMarked
package dev.tidemark.internal.warehouse.planner.access;

import org.jspecify.annotations.NullMarked;
