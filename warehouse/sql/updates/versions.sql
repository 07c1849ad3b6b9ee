-- A version that compaction only moved to another part is not a change.
CREATE OR REPLACE TEMP TABLE changed_versions AS
SELECT version, old_rows.filename AS old_filename, new_rows.filename AS new_filename
FROM (
    SELECT version, filename FROM {old_documents} AS part ANTI JOIN {old_retired} AS retired USING (version)
) AS old_rows
FULL JOIN (
    SELECT version, filename FROM {new_documents} AS part ANTI JOIN {new_retired} AS retired USING (version)
) AS new_rows USING (version)
WHERE old_rows.filename IS NULL OR new_rows.filename IS NULL;

CREATE OR REPLACE TEMP VIEW added_versions AS
SELECT version, new_filename AS filename FROM changed_versions WHERE old_filename IS NULL;

CREATE OR REPLACE TEMP VIEW removed_versions AS
SELECT version, old_filename AS filename FROM changed_versions WHERE new_filename IS NULL;
