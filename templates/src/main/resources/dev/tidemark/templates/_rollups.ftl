<#-- Keeps one rollup up, inside the transaction that wrote the target. has_rows is false for an empty window. -->
<#macro keep_up rollup has_rows>
<#if rollup.way == "rebuild">
-- The rollup ${rollup.title} is rebuilt.
<@reset rollup/>
${rollup.rebuild};
<@record rollup/>
<#else>
-- The rollup ${rollup.title}.
BEGIN
  -- It is rebuilt if it is new or changed, or is not as the last delivery left it.
  DECLARE tidemark_rebuild BOOL DEFAULT NOT EXISTS (
    SELECT 1 FROM ${rollup.state}
    WHERE rollup_table = ${rollup.id} AND definition = ${rollup.definition} AND watermark = tidemark_watermark<#if rollup.row_count?has_content>
      AND row_count = (${indent(rollup.row_count, 8)})</#if>);
  DECLARE tidemark_periods ARRAY<${rollup.period_type}> DEFAULT [];
<#if rollup.days?has_content>
  DECLARE tidemark_days ARRAY<DATE>;
</#if>
<@indented by=2>
<#if rollup.way == "add"><@add rollup has_rows/><#else><@recompute rollup has_rows/></#if>
<@record rollup/>
</@indented>
END;
</#if>
</#macro>

<#macro add rollup has_rows>
IF tidemark_rebuild THEN
<@indented by=2><@reset rollup/></@indented>
  ${indent(rollup.rebuild, 2)};
ELSEIF ${has_rows} THEN
  SET tidemark_periods = ${indent(rollup.periods, 2)};
  -- The totals of the batch, and the old totals of its periods. The period NULL always counts as touched.
  CREATE OR REPLACE TEMP TABLE tidemark_totals AS
  ${indent(rollup.totals, 2)};
  ${indent(rollup.delete_touched, 2)};
  ${indent(rollup.merge, 2)};
  DROP TABLE tidemark_totals;
END IF;
</#macro>

<#macro recompute rollup has_rows>
IF tidemark_rebuild THEN
<@indented by=2><@reset rollup/></@indented>
<#if rollup.days?has_content>
  SET tidemark_days = ${indent(rollup.all_days, 2)};
</#if>
<#if has_rows?has_content>ELSEIF ${has_rows} THEN<#else>ELSE</#if>
  -- The periods of the rows that came or went. The period NULL always counts as touched.
  SET tidemark_periods = ${indent(rollup.periods, 2)};
<#if rollup.days?has_content>
  SET tidemark_days = ${indent(rollup.days, 2)};
</#if>
  ${indent(rollup.delete_touched, 2)};
END IF;
<#if has_rows?has_content>
IF tidemark_rebuild OR ${has_rows} THEN
  ${indent(rollup.recompute, 2)};
END IF;
<#else>
${rollup.recompute};
</#if>
</#macro>

<#macro reset rollup>
DELETE FROM ${rollup.state} WHERE rollup_table = ${rollup.id};
INSERT INTO ${rollup.state} (rollup_table, definition)
VALUES (${rollup.id}, ${rollup.definition});
${rollup.delete_all};
</#macro>

<#macro record rollup>
UPDATE ${rollup.state}
SET watermark = tidemark_end<#if rollup.row_count?has_content>, row_count = (${indent(rollup.row_count, 2)})</#if>
WHERE rollup_table = ${rollup.id};
</#macro>
