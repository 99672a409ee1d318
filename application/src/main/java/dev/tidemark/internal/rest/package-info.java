/** BigQuery's REST resources, and the one mapping between them and the model. */
@NullMarked
package dev.tidemark.internal.rest;

import org.jspecify.annotations.NullMarked;
