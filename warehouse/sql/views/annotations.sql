SELECT unnest(from_json({rows}, '[{{
    "corpus": "VARCHAR", "annotation": "VARCHAR", "model": "VARCHAR", "nested": "BOOLEAN",
    "vocabulary": "VARCHAR", "stop_list": "VARCHAR", "is_current": "BOOLEAN", "all_languages": "BOOLEAN"
}}]'), max_depth := 2)
