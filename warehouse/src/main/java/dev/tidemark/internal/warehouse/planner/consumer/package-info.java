/** Internal: whether a consumer can go on from what it has deployed and written. */
@NullMarked
package dev.tidemark.internal.warehouse.planner.consumer;

import org.jspecify.annotations.NullMarked;
