table: raw.a
columns:
	- {name: a, type: STRING}
