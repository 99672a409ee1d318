<#-- What the scripts that write to a consumer's target have in common. -->
<#include "/builtin/_parts.ftl">
<#include "/builtin/_rollups.ftl">
<#-- Moves the watermark to tidemark_end, writes the rows, keeps the rollups up and logs it: all, or none. -->
<#macro deliver kind window="tidemark_watermark, tidemark_end" has_rows="">
<@transaction>
-- Of two racing calls, only one finds the watermark that it read.
UPDATE ${watermark} SET watermark = tidemark_end
WHERE watermark IS NOT DISTINCT FROM tidemark_watermark;
IF @@row_count != 1 THEN
  RAISE USING MESSAGE =
    ${indent(raced_message, 4)};
END IF;
<#nested>
<#list rollups as rollup>

<@keep_up rollup has_rows/>
</#list>
<#if log?has_content>

INSERT INTO ${log} (window_start, window_end, delivered_at, rows_read, rows_written, kind)
VALUES (${window}, CURRENT_TIMESTAMP(), tidemark_read, tidemark_written,
  ${kind});
</#if>
</@transaction>
</#macro>

<#-- Writes tidemark_batch. The body runs straight after the target's rows are deleted. -->
<#macro write>
<#if changed_times?has_content>
CREATE OR REPLACE TEMP TABLE tidemark_changed AS
${changed_times};
</#if>
<#if delete?has_content>
${delete};
<#nested>

</#if>
${insert};
SET tidemark_written = @@row_count;
</#macro>

<#macro transaction>
BEGIN TRANSACTION;
BEGIN
<@indented by=2>
<#nested>
</@indented>
  COMMIT TRANSACTION;
EXCEPTION WHEN ERROR THEN
  BEGIN
    ROLLBACK TRANSACTION;
  EXCEPTION WHEN ERROR THEN
    -- The transaction has ended already, and the first error is the one to raise.
  END;
  RAISE;
END;
</#macro>
