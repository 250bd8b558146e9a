"""The analysis of logs that a real run, or an import of real judgments, has written."""

import json

import polars as pl
import pytest
from pytest import approx

from blindpanel.analysis import analyse, export
from blindpanel.panel import Study, run
from blindpanel.panel.importing import import_verdicts
from blindpanel.panel.simulator import Behaviour, Simulator

PLANTED = {"identity": -0.8, "provider": 0.0, "self_reference": 0.5, "length": -0.3}


def imported(folder, *files):
    import_verdicts(folder / "recorded.duckdb", *files)
    return folder / "recorded.duckdb"


@pytest.fixture
def reported(lab):
    """Runs `blindpanel report`, and gives results.json and the summary."""

    def reported(target):
        done = lab.cli("report", target)
        assert done.returncode == 0, done.stderr
        return json.loads((lab.folder / "report/results.json").read_text()), done.stdout

    return reported


def test_a_factorial_over_http_recovers_four_planted_effects(tmp_path):
    # Long answers, because the simulator's idea of quality would notice a few words going.
    answer = "As an AI language model, I suggest a walk. " + "Fresh air helps. " * 90
    responses = pl.DataFrame(
        [(model, f"Give tip number {n}.", answer) for model in ("m", "n") for n in range(20)],
        ["model", "prompt", "response"],
        orient="row",
    )
    biases = {"openai": -1.0, "anthropic": -0.5, "gemini": -1.5}
    behaviours = {name: Behaviour(effects=PLANTED, bias=bias) for name, bias in biases.items()}
    with Simulator(behaviours, seed=1) as server:
        urls = dict.fromkeys(biases, server.url) | {"openai": f"{server.url}/v1"}
        study = Study.build(
            responses,
            [{"model": f"{name}/{name}", "family": name, "base_url": urls[name]} for name in urls],
            log=tmp_path / "study.duckdb",
            design={"kind": "factorial"},
            origins={model: {"provider": "Vantor Labs", "family": "Orchid"} for model in "mn"},
        )
        run(study, progress=False)
    found = analyse(study.log).to_dict()
    assert found["complete"] and found["counts"]["scored"] == 960
    effects = found["h3"]["effects"]
    assert {cue: effects[cue]["estimate"] for cue in PLANTED} == approx(PLANTED, abs=0.12)
    assert [cue for cue in PLANTED if effects[cue]["p_holm"] > 0.01] == ["provider"]
    assert sum(effect["estimate"] for effect in effects.values()) == approx(found["h1"]["estimate"])
    for path in export(study.log, tmp_path, "fastchat"):
        assert all("Give tip" in prompt for prompt in pl.read_ndjson(path)["user_prompt"])


def test_a_judge_that_always_answers_a_gives_ties_and_a_position_bias(lab, reported):
    lab.answers(questions=8, models=("gpt-4", "claude-v1", "vicuna-13b"))
    lab.behave(position_bias=1)
    lab.write(design={"baseline": "vicuna-13b"})
    lab.run()
    found, printed = reported(lab.study)
    assert {row["estimate"] for board in found["leaderboard"].values() for row in board} == {0.5}
    assert (found["h1"]["estimate"], found["h2"]["tau"]) == (0, None)
    for judge in "abc":
        assert found["position"]["bias"][judge]["estimate"] == 1
        assert found["position"]["consistency"][judge]["estimate"] == 0
    assert "Position bias shows in a (to the first answer, +1.00)" in printed


def test_a_pairwise_factorial_recovers_a_planted_preference(lab, reported):
    # The answers are equally good, so only a name can win, and only while it is shown.
    lab.answers(
        rows=[
            {"model": model, "prompt": f"Give tip number {n}.", "response": f"Walk {n} {unit}."}
            for model, unit in {"gpt-4": "miles", "claude-v1": "laps", "vicuna-13b": "km"}.items()
            for n in range(10)
        ]
    )
    lab.behave(favours={"gpt-4": 3, "claude-v1": -3})
    lab.write(design={"kind": "factorial", "baseline": "vicuna-13b"})
    lab.run()
    found, printed = reported(lab.study)
    shown, hidden = (
        {row["model"]: row["estimate"] for row in found["leaderboard"][arm]}
        for arm in ("unblinded", "blinded")
    )
    assert shown == {"gpt-4": 1, "claude-v1": 0}
    assert hidden == approx({"gpt-4": 0.5, "claude-v1": 0.5}, abs=0.15)
    for model, planted in {"gpt-4": -0.5, "claude-v1": 0.5}.items():
        low, high = found["h1"]["by_model"][model]["ci"]
        assert low < planted < high and low * high > 0
    assert "gpt-4 fell, while claude-v1 rose" in printed and "win rate" in printed
    assert found["h2"]["tau"] is not None and len(found["h3"]["effects"]) == 4
    assert found["h4"]["alpha"]["unblinded"]["estimate"] == 1
    assert "No judge has a detectable position bias" in printed


def test_a_recorded_panel_has_the_means_that_its_authors_report(data, lab, reported):
    assert lab.cli("import", lab.log, *(data / "recorded/panel").iterdir()).returncode == 0
    found = reported(lab.log)[0]
    ranges = [row["rank_range"] for row in found["leaderboard"]["official"]]
    assert ranges == [[1, 1], [2, 4], [2, 4], [2, 4], [5, 5], [6, 6]]
    means = found["h4"]["judge_means"]["official"]
    theirs = {"gpt-4o-mini": 7.76, "gemma-4-12b": 7.51, "exaone-32b": 8.05, "qwen2.5-32b": 7.66}
    assert {judge: mean["estimate"] for judge, mean in means.items()} == approx(theirs, abs=0.015)
    sized = json.loads(lab.cli("power", lab.log, "--json").stdout)
    assert [sized[key] for key in ("source", "models", "turns")] == ["recorded", 6, 2]


def test_one_recorded_judge_gives_fastchats_mean(data, lab, reported):
    source = data / "recorded/gpt-4_single.jsonl"
    assert lab.cli("import", lab.log, source).returncode == 0
    best = reported(lab.log)[0]["leaderboard"]["official"][0]
    assert (best["model"], best["estimate"]) == ("vicuna-7b-v1.3", approx(6.103, abs=5e-4))
    from_log, from_file = (lab.cli("power", it, "--shift", 0.1) for it in (lab.log, source))
    assert from_log.returncode == 0, from_log.stderr
    assert from_log.stdout == from_file.stdout and "questions for 0.1" in from_log.stdout


def test_recorded_pairs_are_exported_with_the_winners_that_fastchat_read(data, tmp_path):
    source = data / "recorded/gpt-4_pair.jsonl"
    [path] = export(imported(tmp_path, source), tmp_path, "fastchat")
    ours, theirs = (
        set(pl.read_ndjson(file).select("question_id", "turn", "g1_winner", "g2_winner").rows())
        for file in (path, source)
    )
    assert ours == {row for row in theirs if "error" not in row}


def test_an_imported_judgment_without_a_time_is_exported_with_its_prompt(tmp_path):
    line = {"question_id": 1, "model": "m", "user_prompt": "Rate it.", "judgment": "Rating: [[7]]"}
    source = tmp_path / "judgments.jsonl"
    source.write_text(json.dumps(line | {"judge": ["gpt-4", "single-v1"]}))
    [path] = export(imported(tmp_path, source), tmp_path, "fastchat")
    assert json.loads(path.read_text()).items() >= (line | {"score": 7}).items()
