/** Reads rows that were exported from a table, for a profile without BigQuery. */
@NullMarked
package dev.tidemark.internal.rows;

import org.jspecify.annotations.NullMarked;
