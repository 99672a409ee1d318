package dev.tidemark.internal.warehouse.client;

import com.google.auth.Credentials;
import com.google.auth.http.HttpTransportFactory;
import com.google.auth.oauth2.GoogleCredentials;
import com.google.cloud.NoCredentials;
import dev.tidemark.internal.engine.Connection;
import dev.tidemark.internal.engine.Flag;
import dev.tidemark.internal.problem.Failure;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.function.Function;

/**
 * Picks the credentials that the user asked for. The client would swallow a failure to find any.
 */
final class CredentialChoice {
  private CredentialChoice() {}

  static Credentials choose(
      Connection connection,
      CredentialSource source,
      HttpTransportFactory transport,
      Function<Flag, String> spelling) {
    String endpoint = connection.endpoint();
    if (endpoint != null && !endpoint.matches("https?://[^/@\\s]+/?")) {
      throw Failure.cannotRun(
          "Wrong endpoint: write it as https://host or http://host:port, with no path, user or"
              + " password.");
    }
    if (connection.noCredentials()) {
      if (endpoint == null
          || connection.credentials() != null
          || connection.impersonate() != null) {
        throw Failure.cannotRun(
            "Going without credentials is for emulators: give an endpoint too, and no key file or"
                + " account.");
      }
      return NoCredentials.getInstance();
    }
    if (endpoint != null && !endpoint.startsWith("https://")) {
      throw Failure.cannotRun(
          "Credentials are never sent over plain HTTP. Use an https endpoint or, for an emulator, "
              + spelling.apply(Flag.NO_CREDENTIALS)
              + ".");
    }
    Path key = connection.credentials();
    GoogleCredentials own =
        (key == null
                ? applicationDefault(source, transport, spelling.apply(Flag.CREDENTIALS))
                : fromFile(key, source, transport))
            .createScoped(CredentialSource.SCOPES);
    GoogleCredentials chosen =
        connection.impersonate() == null
            ? own
            : source.impersonating(connection.impersonate(), own, transport);
    try {
      chosen.refreshIfExpired();
    } catch (IOException e) {
      String advice =
          connection.impersonate() == null
              ? "Log in again with 'gcloud auth application-default login', or check the key file"
                  + " and any proxy."
              : "Your account needs roles/iam.serviceAccountTokenCreator on %s."
                  .formatted(connection.impersonate());
      throw Failure.cannotRun(
          "Could not get an access token: "
              + String.valueOf(e.getMessage()).lines().findFirst().orElse("")
              + "\n  "
              + advice);
    }
    return chosen;
  }

  // Neither failure keeps its cause: a parser's message can quote the secret that it was reading.

  private static GoogleCredentials applicationDefault(
      CredentialSource source, HttpTransportFactory transport, String keyOption) {
    try {
      return source.applicationDefault(transport);
    } catch (IOException | IllegalArgumentException e) {
      throw Failure.cannotRun(
          "Found no usable Google credentials. Run 'gcloud auth application-default login', set"
              + " GOOGLE_APPLICATION_CREDENTIALS, or give a key file with "
              + keyOption
              + ".");
    }
  }

  private static GoogleCredentials fromFile(
      Path file, CredentialSource source, HttpTransportFactory transport) {
    if (file.toString().contains("{")) {
      throw Failure.cannotRun(
          "The credentials option takes the path of a key file, not its contents.");
    }
    try (InputStream key = Files.newInputStream(file)) {
      return source.fromKey(key, transport);
    } catch (NoSuchFileException | AccessDeniedException e) {
      throw Failure.cannotRun(
          "Could not read the key file " + file + ": " + Failure.reason(e) + ".");
    } catch (IOException | RuntimeException e) {
      throw Failure.cannotRun(
          file + " is not a Google credentials file. Download the key again, as JSON.");
    }
  }
}
