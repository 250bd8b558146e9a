"""The drill `dask`: the client, the workers and the scheduler of a cluster are killed in turn."""

import signal
import socket
import subprocess
import sys
import time
from collections.abc import Generator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from bench import ask, judges, write_study
from forked import Forked, succeed, write_short_answers

from blindpanel.panel.simulator import Behaviour, Simulator
from blindpanel.store.live import Holder

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
SECONDS = 20


@contextmanager
def _process(folder: Path, *arguments: str) -> Generator[subprocess.Popen]:
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, "-m", "dask", *arguments], cwd=folder, **quiet) as child:
        try:
            yield child
        finally:
            child.kill()


def dask(folder: Path) -> None:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    address = f"tcp://127.0.0.1:{port}"
    with ExitStack() as stack:
        server = stack.enter_context(Simulator(default=Behaviour(latency_s=0.3)))
        panel = judges(server.url, 1, max_connections=4)
        study = write_study(folder, panel, benchmark=write_short_answers(folder, 400))
        shards = [study.with_suffix(f".shard-{n}-of-2.duckdb") for n in (1, 2)]
        calls = server.counts["j0"]

        def new_worker() -> subprocess.Popen:
            options = ["--nthreads", "2", "--no-nanny", "--local-directory", str(folder), *LOOPBACK]
            return stack.enter_context(_process(folder, "worker", address, *options))

        def sending() -> Forked:
            run, enough = Forked("run", study, "--scheduler", address), calls.received + 12
            run.until(lambda: calls.received > enough and all(map(Holder.of, shards)))
            assert run.alive, (run.wait(), run.said)
            return run

        def soon(condition, what: str) -> float:
            began = time.monotonic()
            while not condition():
                assert time.monotonic() < began + SECONDS, f"{what} went on for {SECONDS} s"
                time.sleep(0.05)
            return time.monotonic() - began

        def shards_end() -> str:
            before = calls.received
            seconds = soon(lambda: not any(map(Holder.of, shards)), "The shards")
            return f"the shards ended after {seconds:.1f} s and {calls.received - before} calls"

        scheduler = stack.enter_context(_process(folder, "scheduler", "--port", port, *LOOPBACK))
        worker = new_worker()
        sending().send(signal.SIGKILL)
        print(f"dask, client killed: {shards_end()}", flush=True)

        run = sending()
        worker.kill()
        run.send(signal.SIGTERM)
        seconds = soon(lambda: not run.alive, "The client")
        assert run.wait() == 143 and "Traceback" not in run.said, run.said
        print(f"dask, no worker left: exit 143, {seconds:.1f} s after SIGTERM", flush=True)

        new_worker()
        run = sending()
        scheduler.kill()
        ended = shards_end()
        assert run.wait() == 3 and "Traceback" not in run.said, run.said
        print(f"dask, scheduler killed: exit 3, and {ended}", flush=True)

        server.replace("j0", Behaviour())
        succeed("run", study)
    [scored] = ask(study, "SELECT count(*) FROM calls WHERE outcome = 'scored'")
    print(f"dask, then a plain run: {scored:,} scores, for {calls.received:,} calls sent")
    assert ask(study, "SELECT count(*), count(score) FROM scores") == (scored, scored)
