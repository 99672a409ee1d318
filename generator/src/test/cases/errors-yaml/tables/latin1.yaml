table: raw.f
description: café
