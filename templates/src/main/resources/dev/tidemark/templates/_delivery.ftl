<#-- What the scripts that write to a consumer's target have in common. -->
<#include "/builtin/_parts.ftl">
<#include "/builtin/_rollups.ftl">
<#-- Moves the watermark to tidemark_end, writes the rows, keeps the rollups up and logs it: all, or none. -->
<#macro commit kind window="tidemark_watermark, tidemark_end" has_rows="">
<@transaction>
<@move_watermark/>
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
