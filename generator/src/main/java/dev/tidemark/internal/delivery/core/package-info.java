/** What the operators of a commit share: its phases, its variables, and the change of a table. */
@NullMarked
package dev.tidemark.internal.delivery.core;

import org.jspecify.annotations.NullMarked;
