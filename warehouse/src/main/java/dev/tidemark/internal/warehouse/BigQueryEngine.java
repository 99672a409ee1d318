package dev.tidemark.internal.warehouse;

import dev.tidemark.internal.engine.Connection;
import dev.tidemark.internal.engine.FrontEnd;
import dev.tidemark.internal.engine.Warehouse;
import dev.tidemark.internal.engine.WarehouseEngine;
import dev.tidemark.internal.warehouse.client.Client;
import dev.tidemark.internal.warehouse.client.CredentialSource;
import dev.tidemark.internal.warehouse.client.Ticker;

/** Opens real connections. */
public final class BigQueryEngine implements WarehouseEngine {
  private final CredentialSource credentials;
  private final Ticker ticker;

  public BigQueryEngine() {
    this(CredentialSource.GOOGLE, Ticker.SYSTEM);
  }

  BigQueryEngine(CredentialSource credentials, Ticker ticker) {
    this.credentials = credentials;
    this.ticker = ticker;
  }

  @Override
  public Warehouse open(Connection connection, String project, FrontEnd console) {
    return new BigQueryWarehouse(
        Client.open(connection, project, credentials, ticker, console),
        new Workers(connection.concurrency()),
        ticker,
        new Pacer(ticker),
        console);
  }
}
