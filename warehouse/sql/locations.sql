-- The stored versions that a file other than their first source has last supplied.
SELECT version, coalesce(accepted.source, stored.source) AS source
FROM stored LEFT JOIN accepted USING (version)
WHERE coalesce(accepted.source, stored.source) <> first_source
