"""A schedule that reads from S3 on a Dask cluster, and an export from that cluster to S3."""

import pytest

from tests.beam_jobs.execution.test_remote_cluster import cluster  # noqa: F401
from tests.flows.orchestration.test_serve import start_serve
from tests.s3_server import ACCESS_KEY, SECRET_KEY, serve_s3


@pytest.fixture
def s3():
    with serve_s3() as server:
        yield server


@pytest.mark.slow
def test_schedule_reads_s3_on_a_cluster_and_stores_no_credential(s3, cluster, cli, tmp_path, wait_until):  # noqa: F811
    address, _ = cluster
    bucket = s3.create_bucket({"in/dt=1/a.csv": "id,title,body\n1,Gear pump,It leaks.\n", "in/b.txt": "Excluded."})
    (tmp_path / "conceptmill.toml").write_text(
        f'cluster = "{address}"\n[corpora.c]\npaths = "{bucket}/in"\nexclude = "*.txt"\ntext_column = ["title", "body"]'
    )
    with start_serve(tmp_path, wait_until) as serve:
        run_id = serve.start_run("c")
        assert wait_until(lambda: serve.get_final_state(run_id), seconds=400)["type"] == "COMPLETED"
    assert cli.sql("SELECT text, metadata->>'dt' FROM documents") == [("Gear pump\n\nIt leaks.", "1")]

    cli("export", "c", "--format", "conll", "-o", f"{bucket}/c.conll", "--cluster", address)
    assert b"\nGear\t" in s3.get_object(bucket, "c.conll")
    contents = [path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()]
    assert not any(secret.encode() in content for content in contents for secret in (ACCESS_KEY, SECRET_KEY))
