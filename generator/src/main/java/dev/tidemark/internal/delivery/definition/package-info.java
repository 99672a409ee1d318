/** One plain query for each table that a consumer delivers. */
@NullMarked
package dev.tidemark.internal.delivery.definition;

import org.jspecify.annotations.NullMarked;
