SELECT unnest(from_json({rows}, '[{{
    "model": "VARCHAR", "data": "VARCHAR", "protocol": "VARCHAR", "nested": "BOOLEAN",
    "precision": "DOUBLE", "recall": "DOUBLE", "f1": "DOUBLE", "mentions_per_100_words": "DOUBLE",
    "documents": "BIGINT", "gold_spans": "BIGINT", "evaluated_at": "TIMESTAMP",
    "types": [{{"type": "VARCHAR", "precision": "DOUBLE", "recall": "DOUBLE", "f1": "DOUBLE", "gold_spans": "BIGINT"}}]
}}]'), max_depth := 2)
