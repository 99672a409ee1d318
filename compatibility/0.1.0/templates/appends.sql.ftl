<#include "_parts.ftl">
<@lookback_script/>
