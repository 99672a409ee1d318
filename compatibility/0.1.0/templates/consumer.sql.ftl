<#include "_parts.ftl">
<#assign delivery><@deliver/></#assign>
<#assign window>
IF tidemark_start < TIMESTAMP_SUB(CURRENT_TIMESTAMP(), ${time_travel}) THEN
  RAISE USING MESSAGE =
    ${indent(expired_message, 4)};
END IF;
<#if max_window?has_content>
SET tidemark_end = LEAST(tidemark_stop, TIMESTAMP_ADD(tidemark_start, ${max_window}));
<#else>
SET tidemark_end = tidemark_stop;
</#if>
-- APPENDS can't run in a transaction, so the window is staged first.
CREATE OR REPLACE TEMP TABLE tidemark_batch AS
${appended};</#assign>
<@comment/>
CREATE OR REPLACE PROCEDURE ${name}()
<@option_list/>${""}
BEGIN
  DECLARE tidemark_stop TIMESTAMP DEFAULT TIMESTAMP_SUB(CURRENT_TIMESTAMP(), ${lag});
  DECLARE tidemark_watermark, tidemark_start, tidemark_end TIMESTAMP;
<#if search_range?has_content>
  DECLARE tidemark_from, tidemark_to TIMESTAMP;
</#if>

  SET (tidemark_watermark, tidemark_start) = (
    SELECT AS STRUCT watermark, IFNULL(watermark, created_at)
    FROM ${watermark}
  );
  ASSERT tidemark_start IS NOT NULL AS 'The watermark table has lost its row. Restore it.';
  IF tidemark_watermark IS NULL THEN
    -- A first call waits until both tables are older than the lag.
    SET tidemark_start = GREATEST(tidemark_start, IFNULL((
      ${indent(source_created, 6)}
    ), tidemark_start));
  END IF;

  WHILE tidemark_start < tidemark_stop DO
<#if backfill>
    IF tidemark_watermark IS NULL THEN
      -- Backfill: the table as it was just before the first window starts.
      SET tidemark_end = tidemark_stop;
      CREATE OR REPLACE TEMP TABLE tidemark_batch AS
      ${indent(snapshot, 6)};
    ELSE
      ${indent(window, 6)}
    END IF;
<#else>
    ${indent(window, 4)}
</#if>

    -- A recreated table replays its rows. Asked after staging, this can't miss a recreation.
    IF tidemark_watermark <= (
      ${indent(source_created, 6)}
    ) THEN
      RAISE USING MESSAGE =
        ${indent(recreated_message, 8)};
    END IF;
<#if search_range?has_content>

    -- The target's partitions that are searched for copies of the batch's keys.
    SET (tidemark_from, tidemark_to) = (
      ${indent(search_range, 6)}
    );
</#if>

    ${indent(delivery, 4)?replace("\n    \n", "\n\n")}

    SET (tidemark_watermark, tidemark_start) = (tidemark_end, tidemark_end);
  END WHILE;
END;
