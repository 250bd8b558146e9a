"""Checks the judges that blindpanel suggests against what the installed libraries know of them.

    pip install --upgrade openai anthropic genai-prices && python loadtest/example_judges.py

It reads the suggestions in the code, the README, the docs and the examples, and exits 1 if one has
a notice of shutdown. It is no test, because a user's tests must not fail by the calendar.
"""

import inspect
import re
import sys
from pathlib import Path

from anthropic._data.deprecated_models import DEPRECATED_MODELS
from genai_prices.data_snapshot import get_snapshot
from openai.types.shared import chat_model

from blindpanel.panel.providers.examples import EXAMPLE_JUDGES
from blindpanel.panel.providers.hosts import HOSTS
from blindpanel.transforms.model_names import bare_name

ROOT = Path(__file__).parents[1]
PLACES = ("README.md", "docs/*.md", "examples/*.toml", "panel/**/*.py", "panel/**/*.jinja")
JUDGE = re.compile(rf"(?<![\w/.-])(?:{'|'.join(HOSTS)})/[\w./:@-]*\d(?:[\w.:@-]*\w)?")
# Google's SDK has no notices, but the price list remarks on a name that is no longer its model.
GONE = re.compile(r"[^.]*\b(?:shut ?down|retired|redirect|routes \S+ requests to).{0,80}", re.I)


def sdk_notices() -> dict[str, str]:
    notices = {model: f"ends on {day}" for model, day in DEPRECATED_MODELS.items()}
    listed = inspect.getsource(chat_model).partition("Deprecated values:")[2]
    if not listed:
        sys.exit("openai no longer lists its shutdowns in types/shared/chat_model.py.")
    for item in " ".join(listed.split()).split(' - "')[1:]:
        names, _, notice = f'"{item}'.partition('": ')
        notices |= dict.fromkeys(re.findall(r'"([^", ]+)', names), notice.partition(". See")[0])
    return notices


def price_list_notice(provider: str, model: str) -> str | None:
    if not (priced_as := HOSTS[provider].priced_as):
        return None
    try:
        _, entry = get_snapshot().find_provider_model(model, None, priced_as, None)
    except LookupError:
        return None
    remark = GONE.search(f"{entry.description or ''}. {entry.price_comments or ''}")
    return remark[0].strip() if remark else "deprecated" if entry.deprecated else None


def suggestions() -> dict[str, set[str]]:
    """Each judge, and the files that name it."""
    found = {judge: {"panel/providers/examples.py"} for judge in EXAMPLE_JUDGES}
    for path in (path for place in PLACES for path in ROOT.glob(place)):
        for judge in JUDGE.findall(path.read_text()):
            found.setdefault(judge, set()).add(str(path.relative_to(ROOT)))
    return found


def main() -> int:
    notices, stale = sdk_notices(), 0
    for judge, files in sorted(suggestions().items()):
        provider, _, model = judge.partition("/")
        notice = notices.get(model.rpartition("/")[2]) or notices.get(bare_name(model))
        if notice := notice or price_list_notice(provider, model):
            stale += 1
            print(f"{judge}: {notice[:200]}\n    in {', '.join(sorted(files))}")
        else:
            print(f"{judge}: no notice")
    return 1 if stale else 0


if __name__ == "__main__":
    sys.exit(main())
