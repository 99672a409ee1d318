<#include "/builtin/_parts.ftl">
<@range_function/>
