"""The analysis of logs that a real run, or an import of real judgments, has written."""

import json

import polars as pl
from pytest import approx

from blindpanel.analysis import analyse, export, power
from blindpanel.panel import Study, run
from blindpanel.panel.importing import import_recorded
from blindpanel.panel.simulator import Behaviour, Simulator

PLANTED = {"identity": -0.8, "provider": 0.0, "self_reference": 0.5, "length": -0.3}


def imported(folder, *files):
    import_recorded(folder / "recorded.duckdb", files)
    return folder / "recorded.duckdb"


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


def test_a_recorded_panel_has_the_means_that_its_authors_report(data, tmp_path):
    log = imported(tmp_path, *(data / "recorded/panel").iterdir())
    means = dict(analyse(log).h4.judge_means.select("judge", "estimate").rows())
    reported = {"gpt-4o-mini": 7.76, "gemma-4-12b": 7.51, "exaone-32b": 8.05, "qwen2.5-32b": 7.66}
    assert means == approx(reported, abs=0.015)
    sized = power(log)
    assert (sized.source, sized.models, sized.turns, sized.questions) == ("recorded", 6, 2, 80)


def test_one_recorded_judge_gives_fastchats_mean(data, tmp_path):
    best = analyse(imported(tmp_path, data / "recorded/gpt-4_single.jsonl")).leaderboard.row(0)
    assert best[1:3] == ("vicuna-7b-v1.3", approx(6.103, abs=5e-4))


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
