import json
import os
import pickle
import shutil
import subprocess
import sys

import pytest
from datasets import Dataset
from datasets.fingerprint import Hasher
from hypothesis import given, settings
from hypothesis import strategies as st
from transformers import XLMRobertaTokenizer, pipeline

from ecmag import ECMAGTokenizer

TEXT = "Padam SEMMA masss 🔥 #bestmovie awsome 1:20"
STRANGER = """
import json, socket, sys
socket.socket.connect = socket.getaddrinfo = None
sys.modules.update(ecmag=None, ekphrasis=None, emoji=None)
from transformers import AutoTokenizer
text, phonetic, paper, copies = sys.argv[1:]
ids = []
for name, folder in [("phonetic", phonetic), ("paper", paper)]:
    AutoTokenizer.from_pretrained(folder, trust_remote_code=True).save_pretrained(f"{copies}/{name}")
    ids.append(AutoTokenizer.from_pretrained(f"{copies}/{name}", trust_remote_code=True)(text).input_ids)
    for library in ("ekphrasis", "emoji"):  # only the paper preset may need them
        sys.modules.pop(library, None)
print(json.dumps(ids))
"""


@pytest.fixture(scope="module")
def tokenizer(tiny_checkpoint):
    return ECMAGTokenizer.from_pretrained(tiny_checkpoint)


@pytest.fixture(scope="module")
def raw_tokenizer(tiny_encoder):
    return ECMAGTokenizer.from_pretrained(tiny_encoder)


@pytest.fixture
def saved(tokenizer, tmp_path):
    tokenizer.save_pretrained(tmp_path / "saved")
    return tmp_path / "saved"


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def test_every_way_in_preprocesses_once(tokenizer, tiny_encoder):
    plain = XLMRobertaTokenizer.from_pretrained(tiny_encoder)
    cleaned = tokenizer.preprocess("Padam 12 🔥")
    assert cleaned == "படம் <number> fire"
    assert tokenizer("Padam 12 🔥").input_ids == tokenizer.encode("Padam 12 🔥") == plain.encode(cleaned)
    assert tokenizer(["Padam 12 🔥"]).input_ids == [plain.encode(cleaned)]
    assert tokenizer.tokenize("Padam 12 🔥") == plain.tokenize(cleaned)
    assert tokenizer("Good", "Padam").input_ids == plain("good", "படம்").input_ids
    assert tokenizer(["Good", "Padam"], is_split_into_words=True).input_ids == plain.encode("good படம்")


def test_long_text_is_cut_unless_told_otherwise(tokenizer):
    text = "good bad " * 100
    assert len(tokenizer(text).input_ids) == len(tokenizer.encode(text)) == 64
    assert [len(ids) for ids in tokenizer([text, "good"], padding=True).input_ids] == [64, 64]
    assert len(tokenizer(text, max_length=10).input_ids) == 10
    assert len(tokenizer(text, truncation=False).input_ids) == 202


def test_a_bare_pipeline_cuts_long_text(tiny_checkpoint):
    classify = pipeline("text-classification", model=str(tiny_checkpoint))
    assert classify("good bad " * 1000) == classify("good bad " * 31)


@pytest.mark.parametrize("typed", ["<s>", "</s>", "<pad>", "<unk>", "<mask>"])
def test_typed_special_tokens_stay_text(raw_tokenizer, typed):
    ids = raw_tokenizer(f"a{typed} {typed}", add_special_tokens=False).input_ids
    assert not set(ids) & set(raw_tokenizer.all_special_ids)
    assert raw_tokenizer.decode(ids) == f"a{typed} {typed}"


@settings(derandomize=True, max_examples=100, deadline=None)
@given(text=st.lists(st.characters() | st.sampled_from(["\ud800", "<s>", "</s>", "<pad>"])).map("".join))
def test_any_text_is_framed_once(tokenizer, raw_tokenizer, text):
    for each in (tokenizer, raw_tokenizer):
        first, *inside, last = each(text).input_ids
        assert (first, last) == (each.bos_token_id, each.eos_token_id)
        assert not {first, last, each.pad_token_id} & set(inside)


def test_load_use_and_save_changes_nothing(saved, tmp_path):
    loaded = ECMAGTokenizer.from_pretrained(saved, local_files_only=True)
    loaded([TEXT, "good"], padding=True, max_length=8)
    loaded.save_pretrained(tmp_path / "again")
    assert contents(tmp_path / "again") == contents(saved)


def test_no_local_path_is_saved(saved, tiny_checkpoint):
    assert str(tiny_checkpoint.parent) not in (saved / "tokenizer_config.json").read_text()


def test_switches_are_saved(tiny_encoder, tmp_path):
    settings = {"preset": "paper", "transliteration": False, "lowercase": False}
    ECMAGTokenizer.from_pretrained(tiny_encoder, preprocessing=settings).save_pretrained(tmp_path)
    assert ECMAGTokenizer.from_pretrained(tmp_path).preprocess("Padam 🔥") == "Padam fire"
    assert not list(tmp_path.glob("*.npz"))


def test_another_language_brings_its_own_transliterator(saved):
    loaded = ECMAGTokenizer.from_pretrained(saved, preprocessing={"preset": "paper", "language": "malayalam"})
    assert loaded.preprocess("nalla") == "നല്ല"


def test_a_tokenizer_outlives_its_folder(saved, tmp_path):
    loaded, before = ECMAGTokenizer.from_pretrained(saved), contents(saved)
    shutil.rmtree(saved)
    loaded.save_pretrained(tmp_path / "again")
    assert loaded.preprocess("padam") == "படம்"
    assert contents(tmp_path / "again") == before


@pytest.mark.parametrize("name", ["word-statistics.json.gz", "transliteration-tamil.npz", "tokenizer.json"])
def test_a_missing_file_is_named(saved, name):
    (saved / name).unlink()
    with pytest.raises(ValueError, match=name):
        ECMAGTokenizer.from_pretrained(saved)


def test_a_cut_off_file_is_named(saved):
    path = saved / "transliteration-tamil.npz"
    path.write_bytes(path.read_bytes()[:1000])
    with pytest.raises(ValueError, match=r"transliteration-tamil\.npz is cut off"):
        ECMAGTokenizer.from_pretrained(saved)


def test_a_stranger_loads_and_saves_it_quietly_and_offline(tokenizer, saved, tiny_ngram_checkpoint, tmp_path):
    command = [sys.executable, "-c", STRANGER, TEXT, tiny_ngram_checkpoint, saved, tmp_path]
    (home := tmp_path / "home").mkdir()
    environment = os.environ | {"HOME": str(home), "HF_HOME": str(tmp_path / "cache")}
    done = subprocess.run(command, cwd=home, env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stderr, list(home.iterdir())) == (0, "", [])
    phonetic = ECMAGTokenizer.from_pretrained(tiny_ngram_checkpoint)
    assert json.loads(done.stdout) == [phonetic(TEXT).input_ids, tokenizer(TEXT).input_ids]
    assert contents(tmp_path / "paper") == contents(saved)


def test_it_pickles(tokenizer):
    assert pickle.loads(pickle.dumps(tokenizer))(TEXT) == tokenizer(TEXT)


def test_it_maps_on_two_processes(tokenizer):
    texts = [TEXT, "nalla padam"]
    mapped = Dataset.from_dict({"text": texts}).map(tokenizer, input_columns="text", batched=True, num_proc=2)
    assert list(mapped["input_ids"]) == tokenizer(texts).input_ids


def test_use_does_not_change_the_fingerprint(tokenizer, tiny_checkpoint):
    tokenizer([TEXT, "awsome"], padding=True)
    assert Hasher.hash(tokenizer) == Hasher.hash(ECMAGTokenizer.from_pretrained(tiny_checkpoint))


def test_whatever_changes_the_text_changes_the_fingerprint(tiny_encoder):
    def load(version=None, **switches):
        settings = {"preset": "paper", "language": "tamil", **switches}
        return ECMAGTokenizer.from_pretrained(tiny_encoder, preprocessing=settings, preprocessing_version=version)

    tokenizers = [load(), load(lowercase=False), load(version=1), load()]
    tokenizers[-1].add_transliterations({"padam": "பாடம்"})
    assert len({Hasher.hash(each) for each in tokenizers}) == 4
