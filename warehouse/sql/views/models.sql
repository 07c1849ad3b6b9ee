SELECT unnest(from_json({rows}, '[{{
    "name": "VARCHAR", "architecture": "VARCHAR", "path": "VARCHAR",
    "settings": "JSON", "origin": "JSON", "scores": "JSON"
}}]'), max_depth := 2)
