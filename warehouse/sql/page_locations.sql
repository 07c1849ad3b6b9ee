SELECT version, split, characters, page.filename, tagged.part, labelled.part
FROM {documents} AS page
LEFT JOIN (SELECT version, min(filename) AS part FROM {tagged} GROUP BY version) AS tagged USING (version)
LEFT JOIN (SELECT version, min(filename) AS part FROM {labels} GROUP BY version) AS labelled USING (version)
WHERE characters > 0
ORDER BY md5(page.doc_id)
