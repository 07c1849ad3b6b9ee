-- A committed run is in the manifest before it is in the log, and then in both.
SELECT DISTINCT ON (run_id) *
FROM (
    SELECT unnest(from_json(json, '{{
        "run_id": "INTEGER", "command": "VARCHAR", "started_at": "TIMESTAMP", "seconds": "DOUBLE",
        "status": "VARCHAR", "settings": "JSON", "result": "JSON"
    }}'))
    FROM (SELECT json FROM {log} UNION ALL SELECT unnest(from_json({unlogged}, '["JSON"]')))
)
WHERE {condition}
ORDER BY run_id
