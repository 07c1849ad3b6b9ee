-- The sentence of each candidate mention, scored by how well it defines or illustrates the mention's concept.
WITH candidates AS MATERIALIZED (SELECT key, version, start_char, end_char FROM {candidates}),
-- Each replacement preserves offsets. In the result, a line feed ends a sentence and nothing else.
split_documents AS (
    SELECT
        version, doc_id, lower(left(title, 200)) AS title,
        text
            .regexp_replace('\n([ \t]*\p{{Ll}})', ' \1', 'g')
            .regexp_replace('([^\n]{{50}}[^\n\r.:!?]\r?)\n([\pL\d("])', '\1 \2', 'g')
            .regexp_replace('\b([A-Z]|e\.g|i\.e|al|cf|vs|Figs?|Eq|No|Dr|Mrs?|Ms|Prof|St|Inc|Corp|Co|Ltd|approx)\. ', '\1.' || chr(31), 'g')
            .regexp_replace('([.!?]["”’)]?(?:\[\d+\])*)[ \t]( *["“(]?\p{{Lu}})', '\1' || chr(10) || '\2', 'g')
            .regexp_replace('([a-z]{{5}}\.) (\p{{Ll}})', '\1' || chr(10) || '\2', 'g')
            .replace(chr(31), ' ')
            .string_split(chr(10)) AS sentences
    FROM {documents} AS documents
    SEMI JOIN candidates USING (version)
),
sentences AS (
    SELECT
        version, doc_id, title, content,
        (sum(length(content) + 1) OVER (PARTITION BY version ORDER BY number) - length(content) - 1)::BIGINT AS first_char
    FROM (
        SELECT version, doc_id, title, unnest(sentences) AS content, unnest(range(len(sentences))) AS number
        FROM split_documents
    )
),
-- Only 300 characters on each side of a mention are kept.
segments AS (
    SELECT
        key, doc_id, title, start_char, end_char,
        start_char - first_char AS prefix_length,
        prefix_length > 300 AS is_cut_left,
        length(content) - (end_char - first_char) > 300 AS is_cut_right,
        ltrim(substring(content, 1 + greatest(prefix_length - 300, 0), least(prefix_length, 300)), ' ' || chr(9)) AS before,
        substring(content, 1 + prefix_length, end_char - start_char) AS surface,
        rtrim(substring(content, 1 + end_char - first_char, 300), ' ' || chr(9) || chr(13)) AS after
    FROM candidates
    ASOF JOIN sentences ON candidates.version = sentences.version AND start_char >= first_char
),
cues AS (
    SELECT
        *,
        length(before) + length(surface) + length(after) AS size,
        regexp_full_match(before, '(?i)(?:[-•*]\s*|\(?\d+[.)]\s*)?(?:in [^,]{{3,40}},\s+)?(?:(?:an?|the|the (?:term|word))\s+)?["“‘'']?') AS is_subject,
        -- Skips a closing quote, an abbreviation in parentheses, and a clause that gives another name.
        regexp_replace(after, '^["”’'']?(?:\s*\([^()]{{1,80}}\))?(?:,\s+(?:or|also|sometimes|often)\s[^,]{{1,80}},)?\s*', '') AS predicate,
        CASE
            WHEN is_subject AND regexp_matches(predicate, '^(?:(?:is|are|can be|may be)\s+(?:\w+ly\s+)?(?:defined|understood)\s+as|refers?\s+to|(?:shall\s+mean|means|denotes))\s') THEN 7
            WHEN is_subject AND regexp_matches(predicate, '^(?:is|are|was)\s+(?:an?|the|any|one\s+of)\s')
                AND NOT regexp_matches(predicate, '^\w+\s+\w+\s+(?:same|only|first|most|best|very|good|great|excellent|important|key|major|serious|big)\b')
                AND NOT regexp_matches(before, '\b(?:term|word)\s') THEN 6
            WHEN regexp_matches(before, '\b(?:called|termed|known\s+as|referred\s+to\s+as)\s+(?:(?:an?|the)\s+)?["“‘'']?$')
                AND regexp_matches(predicate, '^(?:[.,;:)]|$)') AND length(before) > 30
                AND NOT regexp_matches(before, '^(?:This|These|That|Those|It|They)\s+(?:is|are)\b') THEN 5
            WHEN is_subject AND regexp_matches(predicate, '^(?:(?:is|are)\s+(?:used\s+(?:to|for)|made\s+(?:up\s+)?of|when)|are\s+(?:[\w-]+\s+){{0,2}}\w+s\s+(?:that|which|of|for|used)|consists?\s+of|represents?|describes|occurs\s+when)\s') THEN 4
            -- An entry of a glossary.
            WHEN is_subject AND regexp_matches(predicate, '^(?:[:–—]|- )\s*(?:[Aa]n?|[Tt]he)(?:\s+\S+){{5}}') THEN 3
            ELSE 0
        END AS definition_strength
    FROM segments
)
SELECT
    key, doc_id, start_char, end_char,
    if(is_cut_left, '…', '') || before AS before,
    surface,
    after || if(is_cut_right, '…', '') AS after,
    if(definition_strength > 0, 'definition', 'example') AS sentence_type,
    definition_strength
    -- A restrictive clause states what distinguishes the concept.
    + 0.7 * (definition_strength > 0 AND regexp_matches(predicate, '\s(?:that|which|where|used)\s'))::INTEGER
    + 1.0 * (is_subject AND regexp_matches(predicate, '^(?:(?:is|are|can|has|have|may)|\w+s\s+(?:an?|the|to|in|on|with))\s'))::INTEGER
    -- The document is about the concept.
    + coalesce(2.0 * contains(title, lower(surface))::INTEGER * length(surface) / nullif(length(title), 0), 0)
    -- The sentence has the full form, not an abbreviation.
    - 0.7 * (3 * length(surface) < length(key))::INTEGER
    -- A complete sentence of moderate length, with few figures, that does not depend on the previous one.
    + 2.0 * (regexp_matches(before || surface, '^["“]?\p{{Lu}}') AND regexp_matches(after, '[.!]["”’)]?(?:\[\d+\])*$'))::INTEGER
    - 1.2 * abs(ln(size / 150))
    - 10 * (size - length(regexp_replace(before || surface || after, '[^\pL ,.''’-]+', '', 'g'))) / size
    - 0.7 * regexp_matches(before, '^(?:This|These|That|Those|It|They|He|She|We|I|However|But|And|Also|Thus|Therefore|For example)\b')::INTEGER
    -- The mention is not part of a longer noun phrase.
    + 0.7 * (is_subject OR regexp_matches(before, '\b(?:an?|the|of|in|for|with|to|by|and|or)\s+$'))::INTEGER
    + 0.5 * regexp_matches(predicate, '^(?:[.,;:]|(?:is|are|was|were|can|has|that|which|to|in|and)\s)')::INTEGER
    -- A document tends to explain a term near its beginning.
    - 0.1 * ln(1 + start_char / 200) AS sentence_score
FROM cues
