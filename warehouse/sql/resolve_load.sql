-- Decide what a load changes. It reads the relations of load_views.sql and select_versions.sql, and `rekeyed_files`.
CREATE OR REPLACE TEMP TABLE new_rejects AS
SELECT source, line, doc_id, reason FROM listing WHERE reason IS NOT NULL
UNION ALL
SELECT source, line, doc_id, reason FROM repeats;

-- Versions are compared first, which is cheap and leaves few rows whose ids need comparing.
CREATE OR REPLACE TEMP TABLE incoming AS FROM accepted ANTI JOIN live USING (version);

-- `is_rejected`: the input contains this version, but now as a reject.
CREATE OR REPLACE TEMP TABLE absent AS
SELECT
    *, version IN (FROM was_retired) AS was_retired, doc_id IN (SELECT doc_id FROM incoming) AS is_replaced,
    version IN (SELECT version FROM listing WHERE reason IS NOT NULL) AS is_rejected
FROM stored ANTI JOIN accepted USING (version);

CREATE OR REPLACE TEMP VIEW missing AS
FROM absent ANTI JOIN new_rejects USING (doc_id) WHERE NOT was_retired AND NOT is_replaced;

-- Documents whose file may now supply them under another id, because its ids are formed differently.
CREATE OR REPLACE TEMP TABLE rekey_candidates AS
SELECT version, source, is_derived_id(doc_id) AS is_derived
FROM missing
WHERE source IN (FROM rekeyed_files)
    OR (source, NOT is_derived_id(doc_id)) IN (
        SELECT DISTINCT (source, is_derived_id(doc_id)) FROM incoming SEMI JOIN missing USING (source)
    );
