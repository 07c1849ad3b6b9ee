-- Of the records with one id, keep the latest revision, then the one in the last file, then the last in that file.
CREATE OR REPLACE TEMP TABLE repeats AS
SELECT
    position, source, line, doc_id,
    'repeated id; the one in ' || first_value(concat_ws(':', source, line)) OVER same_id || ' is kept' AS reason
FROM (FROM readable SEMI JOIN repeated_ids USING (doc_id)) AS repeated LEFT JOIN source_order USING (source)
WINDOW same_id AS (PARTITION BY doc_id ORDER BY revised DESC, source_index DESC, line DESC, position DESC)
QUALIFY row_number() OVER same_id > 1;

CREATE OR REPLACE TEMP VIEW accepted AS
SELECT doc_id, version, is_page, source FROM readable ANTI JOIN repeats USING (position);
