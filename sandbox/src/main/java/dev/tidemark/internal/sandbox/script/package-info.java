/** Runs and analyses scripts by BigQuery's rules: statements, variables and control flow. */
@NullMarked
package dev.tidemark.internal.sandbox.script;

import org.jspecify.annotations.NullMarked;
