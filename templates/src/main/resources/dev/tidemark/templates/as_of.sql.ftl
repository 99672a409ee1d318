<#include "/builtin/_parts.ftl">
<@comment/>
CREATE OR REPLACE TABLE FUNCTION ${name}(tidemark_at TIMESTAMP)
<@option_list/> AS
${query};
