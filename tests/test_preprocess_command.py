import io
import re
import shlex
from pathlib import Path

import pytest

from ecmag import ECMAGTokenizer
from ecmag.cli import main


@pytest.fixture
def preprocess(capsys):
    def run(*arguments):
        assert main(["preprocess", *map(str, arguments)]) == 0
        return capsys.readouterr().out.splitlines()

    return run


def test_a_language_means_the_papers_steps(preprocess):
    assert preprocess("--language", "tamil", "--text", "Padam 🔥", "--text", "") == ["படம் fire", ""]


def test_the_docs_show_what_it_prints(preprocess):
    page = (Path(__file__).parent.parent / "docs" / "preprocessing.md").read_text(encoding="utf-8")
    examples = re.findall(r"```console\n\$ ecmag preprocess (.*?)\n(.*?)```", page, re.DOTALL)
    assert examples
    for arguments, shown in examples:
        assert preprocess(*shlex.split(arguments)) == shown.splitlines()


def test_switches(preprocess):
    assert preprocess("--no-transliteration", "--no-emoji-to-words", "--text", "Padam 🔥") == ["padam 🔥"]


def test_the_language_is_chosen_from_the_comments(preprocess):
    assert preprocess("--preset", "paper", "--text", "nalla സിനിമ, കൊള്ളാം") == ["നല്ല സിനിമ, കൊള്ളാം"]


def test_the_default_is_the_bundled_models_preset(preprocess, tiny_ngram_checkpoint):
    assert preprocess("--text", "Padam") == [ECMAGTokenizer.from_pretrained(tiny_ngram_checkpoint).preprocess("Padam")]


def test_a_models_own_preprocessing_and_tokens(preprocess, tiny_checkpoint):
    assert preprocess("--model", tiny_checkpoint, "--text", "Good padam") == ["good படம்"]
    assert preprocess("--model", tiny_checkpoint, "--tokens", "--text", "Good padam") == ["<s> ▁good ▁படம் </s>"]


def test_each_row_of_a_file_gives_one_harmless_line(preprocess, tmp_path):
    path = tmp_path / "comments.csv"
    path.write_text('id,said\n1,"two\nlines"\n2,\n3,\x1b[2Jclear\n')
    assert preprocess(path, "--text-column", "said", "--preset", "none") == ["two lines", "", r"\u001b[2Jclear"]


def test_standard_input(preprocess, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"Nalla padam\nGood, very good\n")))
    assert preprocess("--language", "tamil") == ["நல்ல படம்", "good, very good"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--model", "tamil", "--no-lowercase"], "brings its own"),
        (["--tokens"], "Give --model"),
        (["--preset", "phonetic", "--no-lowercase"], "Only the paper preset"),
    ],
)
def test_options_that_clash_are_refused(arguments, message, capsys):
    assert main(["preprocess", "--text", "good", *arguments]) == 1
    assert message in capsys.readouterr().err
