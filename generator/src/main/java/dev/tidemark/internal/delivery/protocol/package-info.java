/** The commit, which runs a list of operators in one transaction and names none of them. */
@NullMarked
package dev.tidemark.internal.delivery.protocol;

import org.jspecify.annotations.NullMarked;
