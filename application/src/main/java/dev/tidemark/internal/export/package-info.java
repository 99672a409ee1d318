/** Describes a project's objects in another tool's terms. */
@NullMarked
package dev.tidemark.internal.export;

import org.jspecify.annotations.NullMarked;
