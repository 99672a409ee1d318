<#include "/builtin/_delivery.ftl">
<@comment/>
DECLARE tidemark_watermark, tidemark_end TIMESTAMP DEFAULT (SELECT watermark FROM ${watermark});
DECLARE tidemark_created TIMESTAMP DEFAULT (
  ${source_created});
DECLARE tidemark_read, tidemark_removed, tidemark_written INT64;

ASSERT @replay_start < @replay_end AS 'The range of a replay must end after it starts.';
ASSERT tidemark_watermark > GREATEST(tidemark_created, TIMESTAMP_SUB(CURRENT_TIMESTAMP(), ${time_travel}))
  AS 'The source is not readable as it was at the watermark. Call the consumer first.';
ASSERT tidemark_created <= GREATEST(@replay_start, (SELECT created_at FROM ${watermark}))
  AS 'The source was recreated after this range began, so it may no longer hold its rows.';
<#if expiry_margin?has_content>
ASSERT NOT EXISTS (
  SELECT 1 FROM ${facts.source_options}
  WHERE table_name = ${literal(facts.source_name)} AND option_name = 'partition_expiration_days'
    AND SAFE_CAST(option_value AS FLOAT64) * 86400
      < TIMESTAMP_DIFF(TIMESTAMP_ADD(CURRENT_TIMESTAMP(), ${expiry_margin}), @replay_start, SECOND))
  AS 'Partitions of the source expire, so it may no longer hold the rows of this range. Start it later.';
</#if>

CREATE OR REPLACE TEMP TABLE tidemark_batch AS
${batch};
SET tidemark_read = (SELECT COUNT(*) FROM tidemark_batch);

<@commit kind="'replay'" window="@replay_start, @replay_end">

<@write>
SET tidemark_removed = @@row_count;
ASSERT tidemark_read > 0 OR tidemark_removed = 0
  AS 'The source gives no row for this range, so the target keeps its rows. If they should go, delete them and empty the rollups.';
<#if delete_superseded?has_content>

-- An earlier copy outside the range gives way too, as it would in a call.
${delete_superseded};
SET tidemark_removed = tidemark_removed + @@row_count;
</#if>
</@write>
</@commit>

DROP TABLE tidemark_batch;
<#if changed_times?has_content>
DROP TABLE tidemark_changed;
</#if>
SELECT tidemark_removed AS rows_removed, tidemark_written AS rows_written;
