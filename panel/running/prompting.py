"""The two functions that the scheduler is given: from a task to its prompt, and to its verdict."""

from structlog.typing import FilteringBoundLogger

from ...store.rows import Task
from ...transforms.templates import Prompt
from ...transforms.verdicts import Verdict, advice_on
from ..planning.plan import Plan

_KEPT_CHARACTERS = 4_000_000


class Prompting:
    def __init__(self, plan: Plan, logger: FilteringBoundLogger) -> None:
        self._plan, self._logger = plan, logger
        self._recent: dict[Task, Prompt] = {}
        self._characters = 0
        self._advised = False

    def render(self, task: Task) -> Prompt:
        """Judges that keep pace with each other share one rendering."""
        if (prompt := self._recent.get(task)) is None:
            if self._characters > _KEPT_CHARACTERS:
                self._recent, self._characters = {}, 0
            prompt = self._recent[task] = self._plan.render(task)
            self._characters += len(prompt.user) + len(prompt.system)
        return prompt

    def read(self, task: Task, text: str) -> Verdict:
        verdict = self._plan.scale(task.criterion).read(text, task.side)
        if verdict.outcome == "ambiguous" and not self._advised and (advice := advice_on(text)):
            self._advised = True
            self._logger.warning("several verdicts", note=self._plan.source.worded(advice))
        return verdict
