<#include "/builtin/_delivery.ftl">
<#assign staged = batch?has_content?then("tidemark_source", "tidemark_batch")>
<#macro stage_window>
<#if max_window?has_content>
SET tidemark_end = LEAST(tidemark_stop,
  TIMESTAMP_TRUNC(TIMESTAMP_ADD(tidemark_start, ${max_window}), MILLISECOND, 'UTC'));
<#else>
SET tidemark_end = tidemark_stop;
</#if>
IF tidemark_start < TIMESTAMP_SUB(CURRENT_TIMESTAMP(), ${time_travel}) THEN
  RAISE USING MESSAGE =
    ${stopped(expired_cause)} || tidemark_recovery;
END IF;
CREATE OR REPLACE TEMP TABLE ${staged} AS
${source_appended};
</#macro>
<@comment/>
CREATE OR REPLACE PROCEDURE ${name}()
<@options_clause/>
BEGIN
  -- Windows end on a whole millisecond, in case time travel is no more exact than that.
  DECLARE tidemark_stop TIMESTAMP
    DEFAULT ${lagging_now};
  DECLARE tidemark_watermark, tidemark_start, tidemark_end<#if search_range?has_content>, tidemark_from, tidemark_to</#if> TIMESTAMP;
<#if search_days?has_content>
  DECLARE tidemark_near ARRAY<DATE>;
</#if>
  DECLARE tidemark_read, tidemark_written INT64;
  DECLARE tidemark_recovery STRING DEFAULT ${recovery?map(step -> literal(" " + step))?join("\n    || ")};

  SET (tidemark_watermark, tidemark_start) = (
    SELECT AS STRUCT watermark, IFNULL(watermark, created_at) FROM ${watermark});
  ASSERT tidemark_start IS NOT NULL AS 'The watermark table has lost its row. Restore it.';
  IF tidemark_watermark IS NULL THEN
    -- A first call waits until both tables are older than the lag.
    SET tidemark_start = GREATEST(tidemark_start, IFNULL(
      (${source_created}), tidemark_start));
  END IF;

  WHILE tidemark_start < tidemark_stop DO
    -- Stage the next rows. APPENDS can't run in a transaction.
<#if backfill>
    IF tidemark_watermark IS NULL THEN
      -- The first call backfills: it takes the table as it was just before the first window starts.
      SET tidemark_end = tidemark_stop;
      CREATE OR REPLACE TEMP TABLE ${staged} AS
      ${indent(source_snapshot, 6)};
    ELSE
<@indented by=6><@stage_window/></@indented>
    END IF;
<#else>
<@indented by=4><@stage_window/></@indented>
</#if>
    SET (tidemark_read, tidemark_written) = ((SELECT COUNT(*) FROM ${staged}), 0);
<#if next_commit?has_content>
    IF tidemark_read = 0 AND tidemark_end < tidemark_stop THEN
      -- An empty window grows up to the next commit, so that a quiet stretch takes one turn.
      SET tidemark_end = IFNULL(TIMESTAMP_TRUNC((
        ${indent(next_commit, 8)}), MILLISECOND, 'UTC'), tidemark_stop);
    END IF;
</#if>
<#if batch?has_content>

    IF tidemark_read > 0 THEN
      -- What happens to each row.
      CREATE OR REPLACE TEMP TABLE tidemark_batch AS
      ${indent(batch, 6)};
    END IF;
</#if>

    -- The rest delivers the batch exactly once.
    -- A recreated source would replay its rows. Asking after the staging can't miss a recreation.
    IF tidemark_watermark <= (
      ${source_created}
    ) THEN
      RAISE USING MESSAGE =
        ${stopped(recreated_cause)} || tidemark_recovery;
    END IF;

<@indented by=4>
<@commit kind=backfill?then("IF(tidemark_watermark IS NULL, 'backfill', 'append')", "'append'")
  window=backfill?then("tidemark_watermark", "tidemark_start") + ", tidemark_end" has_rows="tidemark_read > 0">

IF tidemark_read > 0 THEN
<#if search_range?has_content>
  -- These of the target's partitions are searched for copies. A row without that time counts as new.
  SET (tidemark_from, tidemark_to) = (
    ${indent(search_range, 4)});
</#if>
<#if search_days?has_content>
  -- These days of the target are searched for copies. A row without an event time counts as new.
  SET tidemark_near = ${indent(search_days, 2)};
</#if>
<#if drop_copies?has_content>
  -- Copies leave the batch first, so that the rollups add up only what is written.
  ${indent(drop_copies, 2)};
</#if>
<@indented by=2><@write/></@indented>
END IF;
</@commit>
</@indented>

    SET (tidemark_watermark, tidemark_start) = (tidemark_end, tidemark_end);
  END WHILE;
<#if batch?has_content>
  DROP TABLE IF EXISTS tidemark_source;
</#if>
  DROP TABLE IF EXISTS tidemark_batch;
<#if changed_times?has_content>
  DROP TABLE IF EXISTS tidemark_changed;
</#if>
END;
