<#include "_parts.ftl">
<@comment/>
DECLARE tidemark_end TIMESTAMP DEFAULT TIMESTAMP_SUB(CURRENT_TIMESTAMP(), ${lag});
DECLARE tidemark_watermark TIMESTAMP DEFAULT (SELECT watermark FROM ${watermark});

ASSERT IFNULL(tidemark_watermark < tidemark_end, TRUE) AS 'There is nothing to catch up with.';
ASSERT tidemark_end > (
  ${indent(source_created, 2)}
) AS 'The source is younger than the lag. Try again later.';

CREATE OR REPLACE TEMP TABLE tidemark_batch AS
${snapshot};

<@deliver/>


${keyless_rows};
