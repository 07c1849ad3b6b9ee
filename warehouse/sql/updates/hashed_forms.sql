-- The stored form of `forms`. Each row is an edge from `key_hash` to each other hash, in a graph whose connected
-- components have independent aliases. A hash collision only joins two components.
SELECT
    *,
    (hash(lower(key)) >> 32)::UINTEGER AS key_hash,
    nullif((hash(lower(surface_key)) >> 32)::UINTEGER, key_hash) AS spelling_hash,
    CASE WHEN basis = 'listed' AND entity IS NOT NULL THEN (hash(lower(entity)) >> 32)::UINTEGER END AS entity_hash
FROM ({forms})
