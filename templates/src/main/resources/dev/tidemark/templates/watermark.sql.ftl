<#include "/builtin/_parts.ftl">
<@comment/>
CREATE TABLE IF NOT EXISTS ${name}
<@option_list/> AS
SELECT
  CAST(NULL AS TIMESTAMP) AS watermark,
  CURRENT_TIMESTAMP() AS created_at;
