"""Uses ECMAG repos as someone without the package would. Takes a job as JSON, and prints what it found."""

import contextlib
import io
import json
import sys
from pathlib import Path

sys.modules["ecmag"] = None  # importing it now fails

from transformers import AutoModel, AutoModelForSequenceClassification, AutoTokenizer, pipeline  # noqa: E402

job = json.loads(sys.argv[1])


def load(name):
    classes = (AutoModelForSequenceClassification, AutoTokenizer)
    return [auto.from_pretrained(name, trust_remote_code=True) for auto in classes]


def scores(model, tokenizer):
    return model(**tokenizer(job["comments"], padding=True, return_tensors="pt")).logits.softmax(1).tolist()


def use(name, copy):
    model, tokenizer = load(name)
    answers = pipeline("text-classification", model=name, trust_remote_code=True)(job["comments"], top_k=None)
    by_label = [{answer["label"]: answer["score"] for answer in row} for row in answers]
    batch = tokenizer(job["comments"], padding=True, return_tensors="pt")
    model.save_pretrained(copy)
    tokenizer.save_pretrained(copy)
    return {
        "model": scores(model, tokenizer),
        "pipeline": [[row[label] for label in model.config.labels] for row in by_label],
        "features": AutoModel.from_pretrained(name, trust_remote_code=True)(**batch).pooler_output.tolist(),
        "saved again": scores(*load(copy)),
    }


def run_usage(folder):
    code = Path(folder, "README.md").read_text(encoding="utf-8").split("```python")[1].split("```")[0]
    with contextlib.chdir(folder), contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(code, {})
    return printed.getvalue()


found = {name: use(name, copy) for name, copy in job["models"].items()}
found["usage"] = [run_usage(folder) for folder in job.get("cards", [])]
print(json.dumps(found))
