<#include "/builtin/_parts.ftl">
<@lookback_script/>
