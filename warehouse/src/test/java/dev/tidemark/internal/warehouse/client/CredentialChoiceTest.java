package dev.tidemark.internal.warehouse.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.auth.http.HttpTransportFactory;
import com.google.auth.oauth2.AccessToken;
import com.google.auth.oauth2.GoogleCredentials;
import com.google.cloud.NoCredentials;
import dev.tidemark.internal.engine.Connection;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Chooses among made-up credentials. Nothing here opens a connection. */
class CredentialChoiceTest {
  @TempDir Path folder;
  private final List<String> lookups = new ArrayList<>();
  private boolean available = true;

  private final CredentialSource source =
      new CredentialSource() {
        @Override
        public GoogleCredentials applicationDefault(HttpTransportFactory transport)
            throws IOException {
          return found("default");
        }

        @Override
        public GoogleCredentials fromKey(InputStream key, HttpTransportFactory transport)
            throws IOException {
          return found(new String(key.readAllBytes(), UTF_8));
        }

        @Override
        public GoogleCredentials impersonating(
            String account, GoogleCredentials own, HttpTransportFactory transport) {
          return token(own.getAccessToken().getTokenValue() + " as " + account);
        }
      };

  private GoogleCredentials found(String name) throws IOException {
    lookups.add(name);
    if (!available) {
      throw new IOException("cannot parse " + name);
    }
    return token(name);
  }

  private static GoogleCredentials token(String value) {
    return GoogleCredentials.create(new AccessToken(value, null));
  }

  private Object choose(Path key, String account, String endpoint, boolean none) {
    Object chosen =
        CredentialChoice.choose(
            new Connection(key, account, endpoint, none, Duration.ofMinutes(1), 1, null),
            source,
            null,
            Object::toString);
    return chosen instanceof GoogleCredentials google
        ? google.getAccessToken().getTokenValue()
        : chosen;
  }

  private Path keyFile() throws IOException {
    return Files.writeString(folder.resolve("key.json"), "private-key");
  }

  @Test
  void aKeyFileWinsOverTheDefaultAndEitherCanImpersonate() throws IOException {
    assertThat(choose(null, null, null, false)).isEqualTo("default");
    assertThat(choose(keyFile(), null, "https://127.0.0.1:1", false)).isEqualTo("private-key");
    assertThat(choose(null, "deployer", null, false)).isEqualTo("default as deployer");
    assertThat(choose(keyFile(), "deployer", null, false)).isEqualTo("private-key as deployer");
  }

  @Test
  void credentialsAreNotEvenLookedUpForPlainHttp() {
    assertThat(choose(null, null, "http://127.0.0.1:1", true))
        .isSameAs(NoCredentials.getInstance());
    assertThatThrownBy(() -> choose(null, null, "http://127.0.0.1:1", false))
        .hasMessageContaining("never sent over plain HTTP");
    assertThatThrownBy(() -> choose(null, null, "HTTP://127.0.0.1:1", false))
        .hasMessageContaining("Wrong endpoint");
    assertThatThrownBy(() -> choose(null, null, null, true))
        .hasMessageContaining("give an endpoint");
    assertThat(lookups).isEmpty();
  }

  @Test
  void failuresSayWhatToDoAndQuoteNoSecret() {
    available = false;
    assertThatThrownBy(() -> choose(null, null, null, false))
        .hasMessageContaining("gcloud auth application-default login");
    assertThatThrownBy(() -> choose(keyFile(), null, null, false))
        .hasMessageContaining("not a Google credentials file")
        .hasMessageNotContaining("private-key")
        .hasNoCause();
    assertThatThrownBy(() -> choose(Path.of("{private-key}"), null, null, false))
        .hasMessageNotContaining("private-key");
    assertThatThrownBy(() -> choose(null, null, "https://user:private-key@127.0.0.1", false))
        .hasMessageNotContaining("private-key");
    assertThat(new Connection.Proxy("proxy", 1, "user", "private-key", "")).hasToString("proxy:1");
  }
}
