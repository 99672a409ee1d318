<#include "/builtin/_parts.ftl">
<@comment/>
${body}
