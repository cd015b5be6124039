"""A plugin together with one step's options, ready to be called."""

import copy
import hashlib
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from report.errors import Location, NotApplicable, ReportError, suggest
from report.plugin.marks import CAPABILITIES, Kind
from report.plugin.option_types import Role
from report.plugin.options import (
    CAPTIONING,
    RANDOM,
    accepted_options,
    given_options,
    look_options,
    validate_options,
)
from report.plugin.plugin import Plugin
from report.plugin.signature import readable_options, signature_of
from report.records.capabilities import Capabilities
from report.spec.model import Step


@dataclass(frozen=True)
class Bound:
    """`options` has every option of the function. A model that the step leaves out is None there.

    `location` is the step's, and `given` locates each option that the step gave.
    `looks` are the step's options that the build applies to its tables and charts.
    """

    plugin: Plugin
    function: Callable[..., object]
    location: Location | None
    needs: tuple[str, ...]
    options: Mapping[str, Any]
    given: Mapping[str, Location | None]
    roles: Mapping[str, Role]
    takes_list: frozenset[str]
    id: str = ""
    title: str = ""
    caption: str = ""
    seed: int | str = 0
    is_optional: bool = False
    looks: Mapping[str, Any] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.plugin.name

    @property
    def kind(self) -> Kind:
        return self.plugin.kind

    @property
    def capabilities(self) -> Capabilities:
        declared: Capabilities = getattr(self.function, CAPABILITIES)
        return declared

    def _generator(self) -> np.random.Generator:
        """Each call starts from the seed again, so that no step's draws depend on what ran before it."""
        text = str(self.seed)
        return np.random.default_rng(
            int(text) if text.isdecimal() else list(hashlib.sha256(text.encode()).digest())
        )

    def call(self, supplies: Mapping[str, Callable[[], object]], /, **replaced_options: object) -> object:
        """Run the plugin. Only the supplies that it names are made."""
        self.check_needs(supplies)
        arguments = [self._generator() if need == RANDOM else supplies[need]() for need in self.needs]
        # Copied, so that a plugin which changes its options does not change them for the next model.
        options = copy.deepcopy(
            {name: value for name, value in self.options.items() if name not in replaced_options}
        )
        with self.blamed():
            return self.function(*arguments, **options, **replaced_options)

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """A user's plugin that fails in this block is reported at its own line."""
        try:
            yield
        except (ReportError, NotApplicable):
            raise
        except (Exception, SystemExit) as error:
            if self.plugin.file.built_in:
                raise
            remedy = "Mend the plugin. To decline a case, it should raise `report.NotApplicable(reason)`."
            what = f"the {self.kind} `{self.name}` failed"
            raise self.plugin.file.blame(error, what, remedy, self.plugin.definition.line) from error

    def check_needs(self, available: Collection[str]) -> None:
        available = [*available, RANDOM]
        for need in self.needs:
            if need not in available:
                nearest = suggest(need, available)
                raise self.fault(
                    f"the {self.kind} `{self.name}` asks for `{need}`, which no {self.kind} is given",
                    (f"{nearest} " if nearest.endswith("?") else "")
                    + f"It may name: {', '.join(available)}. Options go after a `*`.",
                )

    def fault(self, cause: str, remedy: str = "") -> ReportError:
        """An error at the plugin's own `def`."""
        return ReportError(cause, remedy, self.plugin.location)


def bind(plugin: Plugin, function: Callable[..., object], step: Step, folder: Path) -> Bound:
    signature = signature_of(plugin, function)
    own = signature.options
    given = given_options(step, own)
    looks = look_options(plugin.kind, signature)
    accepted = accepted_options(plugin.kind, own, signature.needs) | looks
    with readable_options(plugin):
        values = validate_options(step, given, accepted, folder)
    defaults = {name: option.default if option.has_default else None for name, option in own.items()}
    is_captioned = plugin.kind in ("test", "output")
    return Bound(
        plugin=plugin,
        function=function,
        location=step.location,
        needs=signature.needs,
        options={name: values.get(name, default) for name, default in defaults.items()},
        given={name: given[name].location for name in values},
        roles={name: role for name, option in own.items() if (role := option.role)},
        takes_list=frozenset(name for name, option in own.items() if option.takes_list),
        looks={name: values[name] for name in looks if name in values},
        seed=values.get("seed", defaults.get("seed")) or 0,
        is_optional="optional" not in own and bool(values.get("optional")),
        **{name: str(values[name]) for name in CAPTIONING if is_captioned and name in values},
    )
