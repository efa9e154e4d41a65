"""The paid help that this orchestrator has: a model server, and the research service. Each loads when first used."""

from functools import cached_property
from typing import TYPE_CHECKING

from counterexample import settings

if TYPE_CHECKING:
    from counterexample_orchestrator.attack.research import Researcher
    from counterexample_orchestrator.models.live import LiveProvider


class Outside:
    def __init__(self, research_address: str = "") -> None:
        self.can_research = bool(research_address)
        self.has_model = bool(settings.model_url() or settings.nebius_key() or settings.model_key())
        self._research_address = research_address

    @cached_property
    def provider(self) -> "LiveProvider":
        """Raises InvalidInput for a bad setting."""
        from counterexample_orchestrator.models.live import LiveProvider

        return LiveProvider.from_settings()

    @cached_property
    def researcher(self) -> "Researcher":
        from counterexample_orchestrator.attack.research import Researcher

        return Researcher(self._research_address)
