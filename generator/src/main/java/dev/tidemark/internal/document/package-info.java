/** YAML and JSON as trees whose values keep their text and their position. */
@NullMarked
package dev.tidemark.internal.document;

import org.jspecify.annotations.NullMarked;
