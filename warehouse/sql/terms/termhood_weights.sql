-- Written by `python -m benchmarks.terms ACTER_DIRECTORY --refit`. The features are in features.sql.
-2.559::DOUBLE
+ 0.159 * log_mentions
+ 0.526 * log_documents
+ 0.155 * log_containers
- 0.234 * container_share
+ 1.007 * model_score
+ 0.130 * model_log_odds
- 0.405 * log_general_frequency
+ 0.132 * log_general_links
- 0.743 * phrase
+ 0.282 * phrase_log_mentions
- 1.165 * code
+ 0.647 * abbreviated
+ 0.953 * proper_name
- 0.069 * name_log_mentions
+ 0.317 * name_log_general_links
+ 1.259 * person
+ 0.528 * organization
+ 1.169 * location
- 1.211 * other_name
- 0.216 * case_contradicts_type
+ 0.213 * head_specificity
+ 0.323 * head_link_rate
+ 0.067 * min_productivity
+ 0.114 * modifier_specificity
