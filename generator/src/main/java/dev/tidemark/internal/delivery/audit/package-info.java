/** Compares each table with its definition. */
@NullMarked
package dev.tidemark.internal.delivery.audit;

import org.jspecify.annotations.NullMarked;
