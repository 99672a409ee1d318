<#include "_parts.ftl">
<@range_function/>
