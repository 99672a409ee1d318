<#include "/builtin/_parts.ftl">
<@comment/>
${query};
