"""Intrinsically motivated goal exploration, built from plugins.

Names load on first use, so that importing the package, as every plugin does, costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from autotelic.api import compare as compare
    from autotelic.api import load as load
    from autotelic.api import run as run
    from autotelic.api import write_report as write_report
    from autotelic.arrays import Bools as Bools
    from autotelic.arrays import Floats as Floats
    from autotelic.arrays import Ints as Ints
    from autotelic.errors import AutotelicError as AutotelicError
    from autotelic.errors import ComponentError as ComponentError
    from autotelic.errors import InputError as InputError
    from autotelic.explorer.explorer import Explorer as Explorer
    from autotelic.explorer.memory import Memory as Memory
    from autotelic.explorer.regions import History as History
    from autotelic.explorer.regions import Regions as Regions
    from autotelic.explorer.trials import Trials as Trials
    from autotelic.explorer.view import View as View
    from autotelic.host.building import make as make
    from autotelic.host.hooks import Component as Component
    from autotelic.host.hooks import hookimpl as hookimpl
    from autotelic.interfaces import Attempts as Attempts
    from autotelic.interfaces import Competence as Competence
    from autotelic.interfaces import Environment as Environment
    from autotelic.interfaces import ForwardModel as ForwardModel
    from autotelic.interfaces import Goals as Goals
    from autotelic.interfaces import InterestMeasure as InterestMeasure
    from autotelic.interfaces import InverseModel as InverseModel
    from autotelic.interfaces import Method as Method
    from autotelic.interfaces import Partitioner as Partitioner
    from autotelic.interfaces import Schedule as Schedule
    from autotelic.interfaces import Selector as Selector
    from autotelic.interfaces import Variation as Variation
    from autotelic.runs.progress import Progress as Progress
    from autotelic.runs.record import Run as Run
    from autotelic.spaces import Box as Box
    from autotelic.studies.record import Study as Study
    from autotelic.studies.record import StudyError as StudyError

_NAMES = {
    "api": ["compare", "load", "run", "write_report"],
    "arrays": ["Bools", "Floats", "Ints"],
    "errors": ["AutotelicError", "ComponentError", "InputError"],
    "explorer.explorer": ["Explorer"],
    "explorer.memory": ["Memory"],
    "explorer.regions": ["History", "Regions"],
    "explorer.trials": ["Trials"],
    "explorer.view": ["View"],
    "host.building": ["make"],
    "host.hooks": ["Component", "hookimpl"],
    "interfaces": [
        *("Attempts", "Competence", "Environment", "ForwardModel", "Goals", "InterestMeasure"),
        *("InverseModel", "Method", "Partitioner", "Schedule", "Selector", "Variation"),
    ],
    "runs.record": ["Run"],
    "runs.progress": ["Progress"],
    "spaces": ["Box"],
    "studies.record": ["Study", "StudyError"],
}
_HOMES = {name: module for module, names in _NAMES.items() for name in names}

if not TYPE_CHECKING:
    __all__ = sorted(_HOMES)

    def __getattr__(name):
        if name == "__version__":
            return import_module("importlib.metadata").version(__name__)
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        globals()[name] = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
        return globals()[name]

    def __dir__():
        return __all__
