"""Prefect flows, tasks, deployments and the server.

Prefect reads its settings on import, so call `server.use_prefect_api` before importing a module that imports Prefect.
`client`, `config`, `cron` and `server` can be imported at any time.
"""
