"""The stages of the build. Each keeps its result in the work folder, and is not run again while that is there."""

import pickle
import time
from collections.abc import Callable
from functools import cache, wraps
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
from filelock import FileLock

from ecmag.builders.bundled import teacher
from ecmag.builders.bundled.collection import collect
from ecmag.builders.bundled.composition import Composer
from ecmag.builders.bundled.corpus import choose_characters
from ecmag.builders.bundled.designs import DESIGNS, config_of
from ecmag.builders.bundled.encoder import cut_encoder, tokenize
from ecmag.builders.bundled.lesson import prepare_lesson, repeated, retyped
from ecmag.builders.bundled.linear import LinearModel, NgramFeatures
from ecmag.builders.bundled.shards import in_shards
from ecmag.builders.bundled.student import distil, new_student
from ecmag.builders.bundled.table import OUR_LANGUAGES, TASKS, numbered
from ecmag.builders.bundled.thesaurus import build_thesaurus
from ecmag.builders.bundled.transfer import make_copies
from ecmag.builders.bundled.transformer import LABEL_COLUMNS, Transformer
from ecmag.builders.bundled.variation import Spellings, learn_spellings
from ecmag.builders.bundled.written import check_sentences, written_comments
from ecmag.builders.data import DataFolder
from ecmag.tables import atomic_output

COMPOSED_A_LANGUAGE = 90_000
# The teacher's transformers see a real or written comment this often, and this share of the composed ones once.
TEACHER_PASSES, TEACHER_COMPOSED_SHARE = 3, 0.15
# One reads comments as typed, and one with their romanised words transliterated.
VIEWS = ("typed", "native")


def stage(compute: Callable[..., Any]) -> Callable[..., Any]:
    """Keep a method's result. Several processes can share the work: one that needs a stage under way waits for it."""

    @cache
    @wraps(compute)
    def kept(build: "Build", *names: str) -> Any:
        path = build.work / "-".join([compute.__name__, *names])
        with FileLock(f"{path}.lock"):
            if not path.exists():
                start = time.perf_counter()
                result = compute(build, *names)
                with atomic_output(path) as draft:
                    draft.write_bytes(pickle.dumps(result, protocol=5))
                print(f"{path.name}: {time.perf_counter() - start:.0f} s", flush=True)
        return pickle.loads(path.read_bytes())

    return kept


class Build:
    """From the data folder and a pretrained encoder to each model's weights."""

    def __init__(self, data: DataFolder, pretrained: str, work: Path) -> None:
        self.data, self.pretrained, self.work = data, pretrained, work

    @stage
    def collected(self) -> pd.DataFrame:
        return collect(self.data)

    @stage
    def spellings(self) -> Spellings:
        return learn_spellings(self.data, self.collected())

    @stage
    def originals(self) -> pd.DataFrame:
        collected = self.collected()
        held_out = {*collected.text[collected.kind == "dev"], *check_sentences()}
        written = written_comments()
        sentences = pd.concat([collected[collected.kind == "written"], written[~written.text.isin(held_out)]])
        composed = [Composer(language, sentences).compose(COMPOSED_A_LANGUAGE) for language in OUR_LANGUAGES]
        ours = pd.concat([written, *composed])
        return pd.concat([collected, ours[~ours.text.isin(held_out)]], ignore_index=True)

    @stage
    def encoder(self) -> str:
        cut_encoder(self.pretrained, self.originals(), self.work / "cut-encoder")
        return "cut-encoder"

    @stage
    def characters(self) -> list[str]:
        table = self.originals()
        return choose_characters(chain(table.text[table.kind != "dev"], written_comments().text.repeat(3)))

    @stage
    def comments(self) -> pd.DataFrame:
        originals = self.originals()
        copies = make_copies(originals, build_thesaurus(originals, self.work / self.encoder()))
        return pd.concat([originals, copies[~copies.text.isin(originals.text)]], ignore_index=True)

    @stage
    def transformer(self, view: str) -> dict[str, torch.Tensor]:
        table, seed, encoder = self.originals(), VIEWS.index(view), self.work / self.encoder()
        torch.manual_seed(seed)
        drawn = np.random.default_rng(seed).random(len(table)) < TEACHER_COMPOSED_SHARE
        counts = TEACHER_PASSES * table.kind.isin(["real", "written"]) + (drawn & (table.kind == "composed"))
        rows, _ = repeated(table, counts.to_numpy())
        typings = rows.assign(language=rows.language.where(rows.language != "", rows.home))
        rows["text"] = list(chain.from_iterable(in_shards(retyped, typings, self.spellings())))
        model = Transformer(encoder)
        model.fit(rows, tokenize(rows, encoder, transliterate=view == "native"), seed=seed)
        return model.cpu().state_dict()

    @stage
    def transformer_logits(self, view: str) -> np.ndarray:
        encoder = self.work / self.encoder()
        tokens, model = tokenize(self.comments(), encoder, transliterate=view == "native"), Transformer(encoder)
        model.load_state_dict(self.transformer(view))
        return model.eval().logits(tokens)

    @stage
    def svm(self, task: str) -> LinearModel:
        table = self.originals()
        rows = table[(table.task == task) & table.kind.isin(["real", "written"])]
        features = NgramFeatures(rows.text, self.characters(), config_of(task))
        return features.fit(numbered(rows.label, TASKS[task]), cost=DESIGNS[task].svm_cost)

    @stage
    def svm_logits(self, task: str) -> np.ndarray:
        rows, svm, characters = self.rows(task), self.svm(task), self.characters()
        config = config_of(task)
        return np.concatenate(in_shards(lambda shard: NgramFeatures(shard.text, characters, config).logits(svm), rows))

    def rows(self, task: str) -> pd.DataFrame:
        """A task's part of the comments."""
        table = self.comments()
        return table[table.task == task]

    def members(self, task: str) -> dict[str, np.ndarray]:
        """The logits that each member of the teacher gives to a task's rows."""
        rows, place = self.rows(task).index, list(TASKS).index(task)
        columns = np.arange(LABEL_COLUMNS).reshape(len(TASKS), -1)[place, : len(TASKS[task])]
        return {"svm": self.svm_logits(task)} | {
            view: self.transformer_logits(view)[rows][:, columns] for view in VIEWS
        }

    def dev(self, task: str) -> pd.DataFrame:
        """A task's dev rows."""
        table = self.collected()
        return table[(table.task == task) & (table.kind == "dev")]

    @stage
    def teacher_on_dev(self, task: str) -> dict[str, np.ndarray]:
        is_dev = (self.rows(task).kind == "dev").to_numpy()
        members = {name: logits[is_dev] for name, logits in self.members(task).items()}
        return members | {"the teacher": teacher.blend(list(members.values()), self.dev(task), task)}

    @stage
    def answers(self, task: str) -> teacher.Answers:
        rows = self.rows(task)
        logits = teacher.blend(list(self.members(task).values()), rows, task)
        return teacher.answers(logits, self.transformer_logits("typed")[rows.index, LABEL_COLUMNS:], rows, task)

    @stage
    def student(self, task: str) -> dict[str, np.ndarray]:
        model, characters = new_student(task, self.svm(task)), self.characters()
        for course in DESIGNS[task].courses:
            lesson = prepare_lesson(self.rows(task), self.answers(task), course, self.spellings(), characters)
            distil(model, course, lesson, characters)
        return {name: weight.half().cpu().numpy() for name, weight in model.state_dict().items()}
