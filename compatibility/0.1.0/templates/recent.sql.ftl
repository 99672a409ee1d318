<#include "_parts.ftl">
<@view/>
