"""Run shards as a Beam pipeline: in this process, on a local cluster, or on remote workers."""
