table: raw.d
columns: [{name: a, type: STRING}
description: x
