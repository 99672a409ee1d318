/** Every key that a file may hold, declared once, and the typed reading of them. */
@NullMarked
package dev.tidemark.internal.keys;

import org.jspecify.annotations.NullMarked;
