// The test server needs ZetaSQL.
dev.tidemark.internal.engine.Platform.hasEngine()
