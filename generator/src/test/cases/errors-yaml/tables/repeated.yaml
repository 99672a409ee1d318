table: raw.b
columns: {name: a, type: STRING}
table: raw.c
