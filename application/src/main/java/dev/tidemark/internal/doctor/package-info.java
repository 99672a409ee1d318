/** Asks a real BigQuery project what Tidemark assumes of it. */
@NullMarked
package dev.tidemark.internal.doctor;

import org.jspecify.annotations.NullMarked;
