import json
import tarfile
from pathlib import Path

import pytest


@pytest.fixture
def unpack(lab):
    """Puts a study of the first release in the lab, and gives what that release made of it."""

    def unpack(name, url=lab.server.url):
        with tarfile.open(Path(__file__).with_name("first") / f"{name}.tar.xz") as archive:
            for member in archive:
                path, content = lab.folder / member.name, archive.extractfile(member).read()
                path.parent.mkdir(exist_ok=True)
                is_study = path.suffix == ".toml"
                path.write_bytes(content.replace(b"SERVER", url.encode()) if is_study else content)
        return json.loads((lab.folder / "expected.json").read_text())

    return unpack


@pytest.fixture
def finishes_as(lab):
    """Runs the lab's study, which must send what the first release sent, under the same ids."""

    def finishes_as(expected, log=lab.log, **options):
        assert lab.run(**options).exit_status == 0
        lab.log = log
        assert sorted(f"{r.model} {json.dumps(r.body)}" for r in lab.sent()) == expected["sent"]
        requests = lab.sql("SELECT DISTINCT call_id, request FROM calls ORDER BY 1")
        assert [*map(list, requests)] == expected["requests"]
        order = lab.sql("SELECT call_id, send_index FROM scores ORDER BY 1")
        assert [*map(list, order)] == expected["order"]

    return finishes_as
