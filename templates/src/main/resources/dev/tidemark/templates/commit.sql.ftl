<#include "/builtin/_parts.ftl">
<@comment/>
CREATE OR REPLACE PROCEDURE ${name}(${parameters[0..1]?join(", ")},
  ${parameters[2..4]?join(", ")}, ${parameters[5]})
<@option_list/>

BEGIN
${body}
END;
