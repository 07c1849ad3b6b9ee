-- Maps each redirect to its target, and infers the redirects that a partial dump lacks. Otherwise "U.S." and
-- "United States" would be two entities. A title that is a page of the dump is never merged into another.
CREATE MACRO shorten_legal_form(title) AS
regexp_replace(title, ',? (Co|Company|Corp|Corporation|Inc|Ltd|Limited|plc)\.?$', ' Co');

CREATE TABLE aliases AS
WITH unknown AS (FROM titles WHERE NOT is_page),
-- "Arsenal FC" for "Arsenal F.C.". Case distinguishes only single words, such as "AIDS" and "Aids".
spellings AS (
    SELECT unknown.title, other.title AS target, other.count
    FROM unknown JOIN titles AS other USING (key)
    WHERE (other.count, other.title) > (unknown.count, unknown.title) AND other.is_term = unknown.is_term AND (
        (contains(unknown.title, ' ') OR contains(other.title, ' '))
        OR strip_accents(replace(unknown.title, '.', '')) = strip_accents(replace(other.title, '.', ''))
    )
),
-- "Ford Motor Co." for "Ford Motor Company".
legal_forms AS (
    SELECT unknown.title, other.title AS target, other.count
    FROM unknown JOIN titles AS other ON shorten_legal_form(other.title) = shorten_legal_form(unknown.title)
    WHERE other.count > unknown.count AND contains(shorten_legal_form(unknown.title), ' ')
),
plurals AS (
    SELECT unknown.title, other.title AS target, other.count
    FROM unknown JOIN titles AS other ON other.title || 's' = unknown.title
    WHERE unknown.is_term AND other.is_term AND other.count > unknown.count
),
-- The other targets of the anchors that spell a title.
uses AS (
    SELECT
        unknown.title,
        unknown.count AS title_count,
        unknown.is_term,
        other.title AS target,
        other.count AS target_count,
        other.is_page AS is_target_page,
        sum(anchors.count) AS link_count,
        link_count / sum(link_count) OVER (PARTITION BY unknown.title) AS share
    FROM unknown JOIN anchors USING (key) JOIN titles AS other ON other.title = anchors.title
    WHERE other.key <> unknown.key AND (contains(unknown.title, ' ') OR anchors.anchor = unknown.title)
    GROUP BY unknown.title, unknown.count, unknown.is_term, other.title, other.count, other.is_page
),
-- The evidence required falls as the two titles get more alike. A single word, such as "Family" or "Fulham", usually
-- has an article of its own, unless it is an acronym or a surname.
synonyms AS (
    SELECT title, target, target_count
    FROM uses
    WHERE link_count >= 2 AND share >= 0.7 AND target_count > title_count AND target NOT LIKE '%)' AND (
        replace(title, '.', '') = regexp_replace(target, '[^A-Z]', '', 'g')
        OR (contains(title, ' ') AND contains(target, title) AND link_count >= 0.4 * title_count)
        OR (
            (contains(title, ' ') OR title = upper(title) OR (ends_with(target, ' ' || title) AND NOT is_term))
            AND link_count >= 0.5 * title_count AND target_count >= 3 * title_count
        )
    )
    -- "International Business Machines" for "IBM".
    UNION ALL
    SELECT title, target, target_count
    FROM uses
    WHERE contains(title, ' ') AND regexp_replace(title, '[^A-Z]', '', 'g') = target AND target_count >= 3 * title_count
    -- "Securities and Exchange Commission" for "U.S. Securities and Exchange Commission".
    UNION ALL
    SELECT title, target, target_count
    FROM uses
    WHERE link_count >= greatest(2, 0.2 * title_count) AND share >= 0.5 AND target_count >= 0.5 * title_count
        AND contains(title, ' ') AND ends_with(target, ' ' || title) AND NOT is_term
        AND regexp_full_match(replace(target, title, ''), '(The|[A-Z.]+) ')
),
-- "Detroit, Michigan" and "Detroit", or "Germany" and "Federal Republic of Germany". The more linked title remains.
places AS (
    SELECT unnest(
        if(target_count >= title_count, row(title, target, target_count), row(target, title, title_count))
        ::STRUCT(title VARCHAR, target VARCHAR, count BIGINT)
    )
    FROM uses
    WHERE (target_count >= title_count OR NOT is_target_page) AND (
        (starts_with(title, target || ', ') AND link_count >= 0.04 * title_count)
        OR (ends_with(target, ' Republic of ' || title) AND share >= 0.3)
    )
),
inferred AS (
    SELECT title, arg_max(target, (count, target)) AS target
    FROM (
        FROM spellings UNION ALL FROM legal_forms UNION ALL FROM plurals UNION ALL FROM synonyms UNION ALL FROM places
    )
    GROUP BY title
)
SELECT inferred.title, coalesce(second.target, inferred.target) AS target
FROM inferred LEFT JOIN inferred AS second ON second.title = inferred.target
UNION ALL
SELECT redirects.title, coalesce(inferred.target, redirects.target)
FROM redirects LEFT JOIN inferred ON inferred.title = redirects.target
WHERE redirects.title NOT IN (SELECT title FROM inferred);
