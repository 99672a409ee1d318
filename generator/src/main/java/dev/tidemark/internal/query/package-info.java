/** Internal: the queries and expressions inside the generated statements. */
@NullMarked
package dev.tidemark.internal.query;

import org.jspecify.annotations.NullMarked;
