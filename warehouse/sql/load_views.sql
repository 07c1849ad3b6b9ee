-- The relations that the queries of a load share. `moves` pairs the previous and current source of each moved file.
CREATE OR REPLACE TEMP VIEW was_retired AS FROM {retired};

-- Every version in the corpus's parts. `source` is the file that last supplied it, at that file's current path.
CREATE OR REPLACE TEMP VIEW stored AS
SELECT
    version, doc_id, redirect IS NULL AS is_page, part.source AS first_source,
    coalesce(moves.source, location.source, part.source) AS source
FROM {documents} AS part
LEFT JOIN {locations} AS location USING (version)
LEFT JOIN moves ON moves.previous_source = coalesce(location.source, part.source);

CREATE OR REPLACE TEMP VIEW live AS FROM stored ANTI JOIN was_retired USING (version);

-- Every record of the input, and those of them that are documents.
CREATE OR REPLACE TEMP VIEW listing AS FROM {listing};
CREATE OR REPLACE TEMP VIEW readable AS FROM listing WHERE reason IS NULL;

-- The content of stored and input versions. A version that several shards wrote occurs several times.
CREATE OR REPLACE TEMP VIEW contents AS SELECT version, title, text, characters, metadata FROM {all_documents};

CREATE OR REPLACE TEMP MACRO is_derived_id(doc_id) AS regexp_matches(doc_id, ':[0-9a-f]{{16}}(:[0-9]+)?$');

CREATE OR REPLACE TEMP TABLE repeated_ids AS SELECT doc_id FROM readable GROUP BY doc_id HAVING count(*) > 1;
