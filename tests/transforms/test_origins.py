import json

import pytest

from blindpanel.transforms.origins import Origin, find_origin


@pytest.mark.parametrize(
    ("model", "provider", "family"),
    [
        ("gpt-4o-mini-2024-07-18", "OpenAI", "GPT"),
        ("openai/o3-mini", "OpenAI", "GPT"),
        ("gpt-oss:20b", "OpenAI", "GPT"),
        ("ft:gpt-4o-mini:acme::abc123", "OpenAI", "GPT"),
        ("anthropic/claude-sonnet-5-5", "Anthropic", "Claude"),
        ("us.anthropic.claude-3-5-sonnet-20241022-v2:0", "Anthropic", "Claude"),
        ("models/gemini-2.5-pro", "Google", "Gemini"),
        ("gemma3:27b-it-qat", "Google", "Gemma"),
        ("meta-llama/Llama-3.3-70B-Instruct", "Meta", "Llama"),
        ("meta-llama/Meta-Llama-3.1-405B-Instruct-Turbo", "Meta", "Llama"),
        ("Llama-4-Maverick-17B-128E-Instruct-FP8", "Meta", "Llama"),
        ("accounts/fireworks/models/llama-v3p1-8b-instruct", "Meta", "Llama"),
        ("llama3.1:8b", "Meta", "Llama"),
        ("llama3.1:8b-instruct-q4_K_M", "Meta", "Llama"),
        ("mistralai/Mixtral-8x7B-Instruct-v0.1", "Mistral AI", "Mistral"),
        ("mistral-large-latest", "Mistral AI", "Mistral"),
        ("Qwen/Qwen3-235B-A22B-Thinking-2507", "Alibaba", "Qwen"),
        ("qwen2.5-coder:7b", "Alibaba", "Qwen"),
        ("deepseek-reasoner", "DeepSeek", "DeepSeek"),
        ("grok-4-fast", "xAI", "Grok"),
        ("command-r-plus-08-2024", "Cohere", "Command"),
        ("microsoft/Phi-4-mini-instruct", "Microsoft", "Phi"),
        ("ibm-granite/granite-4.0-350m", "IBM", "Granite"),
        ("HuggingFaceTB/SmolLM2-360M-Instruct", "Hugging Face", "SmolLM"),
        ("allenai/OLMo-2-0425-1B-Instruct", "Ai2", "OLMo"),
        ("zai-org/GLM-4.5-Air", "Zhipu AI", "GLM"),
        ("moonshotai/Kimi-K2-Instruct", "Moonshot AI", "Kimi"),
        ("amazon.nova-pro-v1:0", "Amazon", "Nova"),
        ("us.deepseek.r1-v1:0", "DeepSeek", "DeepSeek"),
        ("openai:gpt-4o", "OpenAI", "GPT"),
        ("databricks-meta-llama-3-3-70b-instruct", "Meta", "Llama"),
        ("meta-llama/Llama-3.1-8B-Instruct:cerebras", "Meta", "Llama"),
        ("google_gemma-3-4b-it", "Google", "Gemma"),
        ("/models/Qwen3-8B/", "Alibaba", "Qwen"),
        ("C:\\models\\Qwen3-8B-Q4_K_M.gguf", "Alibaba", "Qwen"),
        ("prometheus-eval/prometheus-7b-v2.0", "KAIST", "Prometheus"),
    ],
)
def test_a_model_is_known_however_its_host_spells_it(model, provider, family):
    assert find_origin(model) == Origin(provider, family)


@pytest.mark.parametrize(
    ("model", "family"),
    [
        ("oasst-sft-7-llama-30b", "OpenAssistant"),
        ("gpt4all-13b-snoozy", "GPT4All"),
        ("h2ogpt-oasst-open-llama-13b", "h2oGPT"),
        ("deepseek-ai/DeepSeek-R1-Distill-Qwen-32B", "DeepSeek"),
        ("nvidia/Llama-3.1-Nemotron-70B-Instruct-HF", "Nemotron"),
        ("allenai/Llama-3.1-Tulu-3-8B", "Tulu"),
        ("NousResearch/Hermes-3-Llama-3.1-8B", "Hermes"),
        ("TinyLlama-1.1B-Chat-v1.0", "TinyLlama"),
    ],
)
def test_a_fine_tune_belongs_to_whoever_tuned_it(model, family):
    assert find_origin(model).family == family


@pytest.mark.parametrize(
    "model",
    [
        "",
        "orchid-7b",
        "openai/my-judge",
        "meta-llama/unheard-of",
        "Llama-3.1-Swallow-8B",
        "dolphin-2.9-llama3-8b",
        "Mistral-7B-OpenOrca",
        "gpt4-x-alpaca-13b",
        "claude-3.7-sonnet-reasoning-gemma3-12B",
        "gpt-neox-20b",
        "gpt-j-6b",
        "philosopher-7b",
        "claudette",
        "o1ivia",
        "mistral:openorca",
        "dolphin_llama3_8b",
        "Llama_3_Swallow_8B",
    ],
)
def test_an_unknown_name_is_never_guessed(model):
    assert find_origin(model) is None


@pytest.mark.parametrize(
    ("model", "provider"),
    [
        (
            "arn:aws:bedrock:us-east-1:1:inference-profile/us.anthropic.claude-opus-4-v1:0",
            "Anthropic",
        ),
        ("us.meta.llama4-scout-17b-instruct-v1:0", "Meta"),
        ("us.writer.palmyra-x5-v1:0", "Writer"),
        ("mistral.voxtral-small-24b-2507", "Mistral AI"),
        ("publishers/anthropic/models/claude-opus-4-5@20251101", "Anthropic"),
        ("meta/llama-3.3-70b-instruct-maas", "Meta"),
        ("google/gemma3@gemma-3-27b-it", "Google"),
        ("azureml://registries/azure-openai/models/gpt-4o/versions/2024-11-20", "OpenAI"),
        ("gpt-35-turbo-16k", "OpenAI"),
        ("MAI-1-preview", "Microsoft"),
        ("kimi-linear-48b", "Moonshot AI"),
        ("unsloth/Qwen2.5-Math-7B", "Alibaba"),
        ("microsoft/Phi-4-reasoning", "Microsoft"),
        ("allenai/OLMo-2-1124-7B-DPO", "Ai2"),
    ],
)
def test_the_clouds_ids_and_a_maker_s_own_variants_are_known(model, provider):
    assert find_origin(model).provider == provider


@pytest.mark.parametrize(
    ("model", "tuner", "base"),
    [
        ("princeton-nlp/gemma-2-9b-it-DPO", "princeton-nlp", "Gemma"),
        ("acme/Llama-3.1-8B-Math", "acme", "Llama"),
        ("bartowski/Qwen2.5-7B-SFT-GGUF", "Third party", "Qwen"),
        ("/home/ann/mistral-7b-ft", "Third party", "Mistral"),
    ],
)
def test_from_edition_2_a_third_party_s_fine_tune_is_not_its_base_s(model, tuner, base):
    assert find_origin(model, edition=2) == Origin(tuner, f"{base} fine-tune")
    assert find_origin(model, edition=1).family == base


def test_edition_1_learns_no_new_model():
    assert find_origin("meta/llama-3.3-70b-instruct-maas", edition=1) is None


def test_a_study_adds_to_and_overrides_the_table_by_exact_name_in_any_case():
    ours = Origin("Vantor Labs", "Orchid")
    extra = {"Orchid-7B": ours, "gpt-4": ours}
    assert find_origin("orchid-7b", extra) == find_origin("GPT-4", extra) == ours
    assert find_origin("orchid-7b-chat", extra) is None
    assert find_origin("gpt-4o", extra) == Origin("OpenAI", "GPT")


def test_every_model_and_judge_in_the_real_data_is_known(data):
    paths = [*data.glob("mt_bench/model_answer/*.jsonl"), *data.glob("formats/*/model_answer/*")]
    names = {path.stem for path in paths}
    for path in data.glob("recorded/**/*.jsonl"):
        for row in map(json.loads, path.read_bytes().splitlines()):
            names |= {row[key] for key in ("model", "model_1", "model_2") if key in row}
            names.add(row["judge"][0])
    assert len(names) > 31
    assert [name for name in names if find_origin(name) is None] == []
