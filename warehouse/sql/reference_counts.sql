-- The rows of `reference_batch` that match a pattern.
-- Google Books lists an n-gram tagged, partly tagged and untagged. Those forms count the same occurrences,
-- so untagged rows get the pattern 'untagged', and partly tagged rows are dropped.
WITH parsed AS (
    SELECT
        count,
        regexp_extract(
            regexp_replace(lower(ngram), '[\s\x{a0}]+', ' ', 'g'),
            '^([^ _]+)(?:_([a-z]+))? (?:(of)(?:_adp)? (?:(the|an?|this|that|these|those|all|any|each|every|some|no|both|another)(?:_det)? )?)?([^ _]+)(?:_([a-z]+))?$',
            ['first', 'first_tag', 'of', 'determiner', 'last', 'last_tag']
        ) AS part
    FROM reference_batch
),
named AS (
    SELECT
        count,
        array_to_string(
            list_filter([part.first, part.of, part.determiner, part.last], lambda word: word <> ''), ' '
        ) AS ngram,
        CASE
            WHEN part.first_tag = '' AND part.last_tag = '' THEN 'untagged'
            ELSE classes[part.first_tag]
                || CASE WHEN part.determiner <> '' THEN '_of_DT_' WHEN part.of <> '' THEN '_of_' ELSE '_' END
                || classes[part.last_tag]
        END AS pattern
    FROM parsed, (SELECT MAP {'noun': 'N', 'adj': 'J', 'verb': 'V', 'num': 'CD'} AS classes)
    WHERE part.first <> ''
)
SELECT pattern, ngram, count AS frequency
FROM named
WHERE regexp_full_match(pattern, 'untagged|(N|J|V|CD)_(N|J)|N_of(_DT)?_(N|J|V)') AND count > 0
