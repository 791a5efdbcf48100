"""Reads what a definition says about each of its fields or keywords."""

import ast
import contextlib
import inspect
import re
import textwrap
from itertools import pairwise
from typing import Any

_ARGS = re.compile(r"^Args:\n((?: .*\n?)+)", re.MULTILINE)


def docs_of(factory: Any) -> dict[str, str]:
    """Return the text under each field of a class, or beside each keyword in an Args section."""
    docs = {}
    for owner in reversed(getattr(factory, "__mro__", [factory])):
        for documented in (owner, getattr(owner, "__init__", None)):
            docs.update(_arguments(inspect.getdoc(documented) or ""))
        docs.update(_fields(owner))
    return {name: " ".join(text.split()) for name, text in docs.items()}


def description_of(target: Any) -> str:
    """Return a docstring without its Args section."""
    return _ARGS.sub("", inspect.cleandoc(target.__doc__ or "")).strip()


def _arguments(docstring: str) -> dict[str, str]:
    section = textwrap.dedent("".join(_ARGS.findall(docstring)))
    return dict(re.findall(r"^\**(\w+)(?: \(.*?\))?:(.*(?:\n .*)*)", section, re.MULTILINE))


def _fields(owner: Any) -> dict[str, str]:
    docs = {}
    with contextlib.suppress(OSError, TypeError, SyntaxError):  # It has no source of its own.
        definition = ast.parse(textwrap.dedent(inspect.getsource(owner))).body[0]
        for pair in pairwise(definition.body if isinstance(definition, ast.ClassDef) else []):
            match pair:
                case (
                    ast.AnnAssign(ast.Name(name)) | ast.Assign([ast.Name(name)]),
                    ast.Expr(ast.Constant(str(text))),
                ):
                    docs[name.lstrip("_")] = text  # As attrs names a private field's keyword.
    return docs
