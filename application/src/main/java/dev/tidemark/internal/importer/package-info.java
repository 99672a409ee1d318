/** Internal: turns schema files and table resources into descriptors. */
@NullMarked
package dev.tidemark.internal.importer;

import org.jspecify.annotations.NullMarked;
