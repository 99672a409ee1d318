/**
 * Finds where a consumer stands, reads its source, and stops when that is no longer what it was.
 */
@NullMarked
package dev.tidemark.internal.delivery.source;

import org.jspecify.annotations.NullMarked;
