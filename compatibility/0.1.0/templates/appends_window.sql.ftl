<#include "_parts.ftl">
<@comment/>
${query};
