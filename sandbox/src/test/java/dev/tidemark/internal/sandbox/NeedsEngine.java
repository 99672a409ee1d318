package dev.tidemark.internal.sandbox;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.api.condition.EnabledIf;

/** Skips a test, visibly, on a platform without the native engine. */
@Retention(RetentionPolicy.RUNTIME)
@EnabledIf(
    value = "dev.tidemark.internal.engine.Platform#hasEngine",
    disabledReason = "there is no Java here that can run the SQL engine")
public @interface NeedsEngine {}
