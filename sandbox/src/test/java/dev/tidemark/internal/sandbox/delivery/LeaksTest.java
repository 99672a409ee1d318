package dev.tidemark.internal.sandbox.delivery;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.internal.sandbox.NeedsEngine;
import dev.tidemark.internal.sandbox.Sandboxes;
import dev.tidemark.internal.sandbox.Timelines;
import org.junit.jupiter.api.Test;

/** The side doors by which an erased or hidden value could reach a reader. */
@NeedsEngine
class LeaksTest extends Timelines {
  private static final String LIST =
      "---\n{table: raw.gone, columns: [{name: who, type: STRING}, {name: phone, type: STRING}]}\n";
  private static final String LOOKUP =
      """
      table: raw.t
      columns: [{name: who, type: STRING}]
      computed: {name: phone, type: STRING, sql: "(SELECT MAX(p.phone) FROM ref('raw.people') AS p WHERE p.who = t.who)"}
      appends: {consumers: {name: c, into: mart.t, lookups: follow}}
      ---
      table: raw.people
      columns: [{name: who, type: STRING}, {name: phone, type: STRING}]
      erase: {key: who, listed_in: raw.gone}
      """
          + LIST;

  @Test
  void aLookupSeesNoErasedRowAndADeliveredValueGoes() {
    play(
        LOOKUP,
        """
        - {at: 2025-05-01 09:00:00, table: raw.people, insert: [{who: ann, phone: '1'}, {who: bob, phone: '2'}]}
        - {table: raw.gone, insert: {who: ann}}
        - {insert: [{who: ann}, {who: bob}]}
        - {at: 2025-05-01 10:00:00, run: c, query: &phones SELECT phone FROM mart.t WHERE phone IS NOT NULL, expect: {phone: '2'}}
        - {table: raw.gone, insert: {who: bob}}
        - {at: 2025-05-01 11:00:00, run: c, query: *phones, expect: []}
        """
            + audit(""));
  }

  @Test
  void aLookupThatAnErasureCouldNotReachIsRefused() {
    assertThatThrownBy(() -> Sandboxes.build(folder, LOOKUP.replace("follow", "frozen")))
        .hasMessageContaining("would keep a value from this lookup after raw.gone has erased");
    assertThatThrownBy(
            () -> Sandboxes.build(folder, LOOKUP.replace("ref('raw.people')", "raw.people")))
        .hasMessageContaining("ref('raw.people')");
  }

  @Test
  void theTableOfKeysShowsNoKeyAndIsRefusedWhereItWouldShowAnOrder() {
    String consenting =
        """
        table: raw.t
        columns: [{name: email, type: STRING}, {name: consents, type: BOOL}, {name: pay, type: NUMERIC}]
        dedupe: {key: email}
        appends: {consumers: {name: c, into: mart.t, where: consents}}
        """;
    play(
        consenting,
        """
        - {at: 2025-05-01 09:00:00, insert: {email: shy@example.com, consents: false}}
        - {at: 2025-05-01 10:00:00, run: c, query: "SELECT TO_JSON_STRING(t) LIKE '%shy%' AS shows FROM mart.t_c_keys AS t", expect: {shows: false}}
        """);
    assertThatThrownBy(
            () ->
                Sandboxes.build(
                    folder, consenting.replace("key: email", "key: email, order_by: pay")))
        .hasMessageContaining("can see that in mart.t_c_keys")
        .hasMessageContaining("accept: [remembered_keys]");
  }

  @Test
  void aRowGoesIfEitherKeyIsListedAndAgainIfItIsPutBack() {
    play(
        """
        table: raw.t
        columns: [{name: who, type: STRING}, {name: phone, type: STRING}]
        erase: [{key: who, listed_in: raw.gone}, {key: phone, listed_in: raw.gone}]
        appends: {consumers: {name: c, into: mart.t}}
        """
            + LIST,
        """
        - {at: 2025-05-01 09:00:00, insert: [{who: ann}, {who: bob, phone: '2'}, {who: cy, phone: '3'}]}
        - {at: 2025-05-01 10:00:00, run: c}
        - {table: raw.gone, insert: [{who: ann}, {phone: '2'}]}
        - {at: 2025-05-01 11:00:00, run: c, query: SELECT who FROM mart.t, expect: {who: cy}}
        - {query: "INSERT mart.t (who) VALUES ('ann')"}
        - {at: 2025-05-01 12:00:00, run: c, query: SELECT who FROM mart.t, expect: {who: cy}}
        """
            + audit(""));
  }

  @Test
  void aValueThatWasLookedUpMayNotBeKeptFurtherDownNorUnderAnErasureOfOnesOwn() {
    String down =
        LOOKUP
            + "---\n"
            + "{table: mart.t, columns: [{name: who, type: STRING}, {name: phone, type: STRING}],"
            + " appends: {consumers: {name: d, into: mart.u, rewrites: keep}}}\n";
    assertThatThrownBy(() -> Sandboxes.build(folder, down))
        .hasMessageContaining("would keep a value from a lookup further up")
        .hasMessageContaining("accept: [erased_lookup]");
    Sandboxes.build(folder, down.replace("rewrites: keep", "rewrites: follow"));
    String own = "erase: {key: who, listed_in: raw.gone}\n" + LOOKUP.replace("follow", "frozen");
    assertThatThrownBy(() -> Sandboxes.build(folder, own))
        .hasMessageContaining("would keep a value from this lookup");
    Sandboxes.build(folder, own.replace("frozen", "frozen, accept: erased_lookup"));
  }

  @Test
  void aRollupThatOutlivesItsRowsMayNotKeepTextThatNoErasureCouldFind() {
    String expiring =
        """
        table: raw.t
        columns: [{name: who, type: STRING}, {name: phone, type: STRING}, {name: seen, type: TIMESTAMP}]
        event_time: {original: none, sent: none, received: seen}
        erase: {key: who, listed_in: raw.gone}
        appends: {consumers: {name: c, into: mart.t, rollups: {into: mart.r, by: phone, measures: {name: n, type: INT64, sql: COUNT(*)}}}}
        ---
        table: mart.t
        columns: [{name: who, type: STRING}, {name: phone, type: STRING}, {name: timestamp, type: TIMESTAMP}]
        partition: {by: timestamp, expire_after: 3d}
        """
            + LIST;
    String measured =
        expiring
            .replace("by: phone, ", "")
            .replace("INT64, sql: COUNT(*)", "STRING, sql: MAX(phone)");
    assertThatThrownBy(() -> Sandboxes.build(folder, expiring))
        .hasMessageContaining("would keep an erased user's 'phone'");
    assertThatThrownBy(() -> Sandboxes.build(folder, measured))
        .hasMessageContaining("accept: [expired_groups]");
    Sandboxes.build(folder, expiring.replace("by: phone", "by: [phone, who]"));
    Sandboxes.build(folder, expiring.replace("name: c,", "name: c, accept: expired_groups,"));
  }
}
