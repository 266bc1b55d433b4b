import doctest
import re
import shlex
from pathlib import Path

import pytest

from ecmag.cli import main

ROOT = Path(__file__).parent.parent
README = (ROOT / "README.md").read_text(encoding="utf-8")


def test_the_python_prints_what_the_readme_shows():
    code = "\n".join(re.findall(r"```pycon\n(.*?)```", README, re.DOTALL))
    results = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(code, {}, "README", None, 0))
    assert results.attempted
    assert not results.failed


def test_the_commands_run(tmp_path, monkeypatch):
    commands = re.findall(r"^ecmag (.*)", README, re.MULTILINE)
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    assert {main(shlex.split(command, comments=True)) for command in commands} == {0}


@pytest.mark.parametrize("page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
