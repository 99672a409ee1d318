<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<title>${title}</title>
<style>
  :root { --ink: #1c2733; --soft: #5b6877; --line: #dfe5eb; --page: #fff; --panel: #eef6f7; --tide: #0b7285; --now: #c2410c; }
  @media (prefers-color-scheme: dark) {
    :root { --ink: #e6ebf0; --soft: #9aa7b5; --line: #313b46; --page: #151b22; --panel: #1b2a30; --tide: #3bc9db; --now: #fb923c; }
  }
  body { max-width: 900px; margin: 28px auto; padding: 0 20px; font: 15px/1.45 system-ui, sans-serif; color: var(--ink); background: var(--page); }
  h1 { margin: 0; font-size: 26px; overflow-wrap: anywhere; }
  h2 { margin: 24px 0 0; font-size: 17px; }
  header p, footer, summary { margin: 4px 0; color: var(--soft); }
  footer { margin-top: 24px; font-size: 13px; }
  .advice { margin-top: 16px; padding: 8px 16px; border-left: 4px solid var(--tide); background: var(--panel); }
  .advice p { margin: 4px 0; }
  .advice p:first-child { font-weight: 600; }
  svg { display: block; width: 100%; }
  text { font-size: 13px; fill: var(--soft); }
  .end { text-anchor: end; }
  .middle { text-anchor: middle; }
  polyline { fill: none; stroke: currentColor; stroke-width: 1.5; }
  circle { fill: currentColor; }
  .grid { color: var(--line); stroke-width: 1; }
  .span { color: var(--line); stroke-width: 8; stroke-linecap: round; }
  .curve { color: var(--tide); stroke-width: 2.5; }
  .current { color: var(--now); stroke-dasharray: 5 3; }
  .advised { color: var(--tide); stroke-dasharray: 2 3; }
  text.current, text.advised { fill: currentColor; font-weight: 600; }
  .p50 { color: #74b9c7; }
  .p95 { color: var(--tide); }
  .p99 { color: #8b5cf6; }
  .p100 { color: var(--now); }
  details { overflow-x: auto; }
  summary { cursor: pointer; font-size: 13px; }
  table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums; }
  th, td { padding: 3px 8px; border-bottom: 1px solid var(--line); text-align: right; white-space: nowrap; }
  th:first-child, td:first-child { text-align: left; }
</style>
</head>
<body>
<header>
<h1>${title}</h1>
<p>${subtitle}</p>
</header>
<div class="advice">
<#list advice as sentence>
<p>${sentence}</p>
</#list>
</div>
<#list sections as section>
<section>
<h2>${section.heading}</h2>
${section.chart?no_esc}
<#list section.figures>
<details><summary>Figures</summary>
<table>
<#items as row>
<tr><#list row as cell><#if row?is_first><th>${cell}</th><#else><td>${cell}</td></#if></#list></tr>
</#items>
</table>
</details>
</#list>
</section>
</#list>
<footer>Arrival is the value that the range function filters on. Under ingestion-time partitioning that is the start of a
row's partition, so it can come before the event. Percentiles are at most 2% or 1 ms above the exact ones. Delays
off the end of an axis are drawn on it.</footer>
</body>
</html>
