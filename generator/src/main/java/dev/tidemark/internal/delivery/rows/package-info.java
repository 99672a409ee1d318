/** The user's logic on a row: times, erasure, checks, filter and select. */
@NullMarked
package dev.tidemark.internal.delivery.rows;

import org.jspecify.annotations.NullMarked;
