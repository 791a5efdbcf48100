"""Intrinsically motivated goal exploration, built from plugins.

Names load on first use, so that importing the package, as every plugin does, costs nothing.
"""

import lazy_loader

# __init__.pyi lists them, for this and for type checkers.
_exported, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> object:
    if name == "__version__":
        from importlib.metadata import version

        return version(__name__)
    return _exported(name)
