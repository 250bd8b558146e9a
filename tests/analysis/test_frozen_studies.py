"""What is done to a frozen study after it has scores is the first thing that its report says."""

import json

import pytest

LICENCE = {"terms": "Ours", "source": "here", "read": "2026-12-25", "permits": ["rescoring"]}


@pytest.fixture
def reported(lab):
    def reported():
        done = lab.cli("report", "study.toml")
        assert done.returncode == 0, done.stderr
        found = json.loads((lab.folder / "report/results.json").read_text())
        return found, done.stdout, (lab.folder / "report/report.html").read_text()

    return reported


def test_a_frozen_study_cannot_be_steered(lab, reported):
    def write(bound, **judge):
        judges = {"a": judge, "b": {}, "c": {}}
        lab.write(judges, benchmark={"licence": LICENCE}, analysis={"tau_bound": bound})

    def script(exchange):
        gives_up = exchange.model == "c" and "What is 3 " in exchange.user
        return "No idea." if gives_up else f"[[{9 if 'Yes' in exchange.user else 2}]]"

    lab.answers(questions=8)
    lab.answers(rows=[r | {"response": "Yes"} if r["model"] == "gpt-4" else r for r in lab.rows])
    lab.behave(script=script)
    write(0.9)
    assert lab.cli("freeze", "study.toml").returncode == 0
    write(1.0)
    assert lab.cli("freeze", "study.toml", "--amend", "Before any score.").returncode == 0
    lab.run()
    write(0.5, name="renamed")
    assert lab.cli("freeze", "study.toml", "--amend", "It looked strict.").returncode == 0
    lab.behave(script=lambda _: "[[5]]")
    lab.run(retry_missing=True)

    found, printed, page = reported()
    amended, retried = found["revisions"]
    assert amended["verdicts"]["H2"] == {"without": "unresolved", "with": "unchanged"}
    assert "It looked strict." in amended["what"] and "Before any score." not in amended["what"]
    assert "4 of them gained a score" in retried["what"]
    assert {amended["what"], retried["what"]} <= set(found["departures"])
    for text in printed, page:
        assert text.index("Under the original settings") < text.index("Hiding who wrote")
    assert found["cost"].keys() == {"renamed", "b", "c"}
    assert found["cost"]["renamed"]["attempts"] == 32

    registration = (lab.folder / "study.registration.md").read_text()
    for stated in "primary hypotheses are H1 and H2", "t(1 − 0.025/R)", "No sample size", "eds 0.9":
        assert stated in registration
