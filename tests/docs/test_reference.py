import re
import runpy
from pathlib import Path

import pytest
from mkdocs.commands.build import build
from mkdocs.config import load_config
from mkdocs.exceptions import PluginError

from autotelic.host.hooks import KINDS
from autotelic.host.registry import installed

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    build(load_config(str(ROOT / "mkdocs.yml"), site_dir=str(folder)))
    return folder


@pytest.fixture
def reference():
    return runpy.run_path(str(ROOT / "docs" / "hooks" / "reference.py"))


def test_every_hook_and_bundled_component_has_a_heading(site):
    hooks = (site / "reference" / "hooks.html").read_text("utf-8")
    assert [kind.hook for kind in KINDS.values() if f'id="{kind.hook}"' not in hooks] == []
    components = (site / "reference" / "components.html").read_text("utf-8")
    headings = re.findall(r"<h3 [^>]*><code>(.*?)</code>", components)
    assert headings == [entry.name for entry in installed().select("autotelic")[0]]


def test_the_site_loads_nothing_from_the_network(site):
    for page in site.rglob("*.html"):
        assert not re.findall(r'<(?:script|link|img)[^>]*="(?:https?:)?//', page.read_text("utf-8"))


def test_an_option_without_docs_stops_the_build(reference):
    reference["TABLES"]["limits"] = type("Options", (), {"__init__": lambda self, size=1: None})
    reference["TABLES"]["limits"].__doc__ = "Documented, unlike its option."
    with pytest.raises(PluginError, match="option size of limits has no docs"):
        list(reference["config_keys"]())


def test_a_config_key_without_docs_stops_the_build(reference):
    del reference["MEANINGS"]["budget"]
    with pytest.raises(PluginError, match="budget has no docs"):
        list(reference["config_keys"]())


def test_a_hook_without_docs_stops_the_build(reference, monkeypatch):
    monkeypatch.setitem(KINDS, "interest", KINDS["interest"]._replace(job=""))
    with pytest.raises(PluginError, match="autotelic_interest_measures has no docs"):
        list(reference["hooks"]())
