-- A delta replaces all rows of its keys in the base. A deleted key has one row without a count.
FROM {base} AS base ANTI JOIN {delta} AS delta USING ({scope}key)
UNION ALL BY NAME
FROM {delta} AS delta WHERE {count_column} IS NOT NULL
