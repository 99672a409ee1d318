/**
 * All that is decided about a consumer before any SQL is written. It is all that the other modules
 * see of one.
 */
@NullMarked
package dev.tidemark.internal.delivery.plan;

import org.jspecify.annotations.NullMarked;
