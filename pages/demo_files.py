"""The demo's tab for a file."""

from pathlib import Path
from typing import Any

import gradio as gr

from ecmag.analysis.dates import ORDERS
from ecmag.inference.classifier import Classifier
from ecmag.pages.rendering import render
from ecmag.pages.uploads import NO_DATE, Settings, Study, study_upload

# One queue for every handler: they share the tokenizer, which takes one caller at a time.
ONE_QUEUE = {"concurrency_id": "model", "concurrency_limit": 1}
FORMATS = [("Excel", ".xlsx"), ("CSV", ".csv"), ("JSON", ".json"), ("Parquet", ".parquet")]


def html(value: str = "", *, js_on_load: str | None = None, **options: Any) -> gr.HTML:
    """A part of the page that our own templates fill and style."""
    return gr.HTML(
        value, apply_default_css=False, padding=False, js_on_load=js_on_load, elem_classes="ecmag", **options
    )


class FileTab:
    """Every change draws the whole tab anew from the file and the settings, so nothing stale can stay."""

    def __init__(self, classifier: Classifier) -> None:
        self.classifier = classifier
        # The box is emptied after each file, which `self.file` keeps, so that the next can be dropped straight in.
        self.upload = upload = gr.File(
            label="CSV, xlsx, JSON, Parquet, text or a WhatsApp chat", elem_id="upload", height=170
        )
        self.file = gr.State()
        self.problem = html(elem_id="problem")
        with gr.Column(visible=False) as self.panel:
            self.fields = _fields()
        with gr.Row(elem_id="downloads"):
            self.scored = gr.DownloadButton("Download the scored file", visible=False)
            self.page = gr.DownloadButton("Download this report", visible=False)
        self.report = html(elem_id="report")

        inputs = [self.file, *(self.fields[name] for name in Settings._fields)]
        outputs = [
            upload,
            self.file,
            self.problem,
            self.panel,
            *self.fields.values(),
            self.scored,
            self.page,
            self.report,
        ]
        options = {"trigger_mode": "always_last", "api_visibility": "private", "show_progress_on": upload, **ONE_QUEUE}
        # Another file or sheet has other columns, so it starts from no settings.
        upload.upload(lambda file: self._show(file, Settings()), upload, outputs, **options)
        sheet, about = self.fields["sheet"], self.fields["about"]
        sheet.select(lambda file, name: self._show(file, Settings(name)), [self.file, sheet], outputs, **options)
        changes = [about.submit, self.fields["skip_rows"].input, self.fields["no_header"].input]
        changes += [
            self.fields[name].select for name in ("text_column", "by", "date", "date_order", "weight", "suffix")
        ]
        gr.on(changes, lambda file, *chosen: self._show(file, Settings(*chosen)), inputs, outputs, **options)

    def _show(self, file: str, settings: Settings) -> dict[Any, Any]:
        study = study_upload(Path(file), settings, self.classifier)
        updates = {name: {"value": value} for name, value in settings._asdict().items()}
        for name, choices in _choices(study).items():
            chosen = getattr(settings, name)
            updates[name] = {"choices": choices, "value": chosen if any(chosen == sent for _, sent in choices) else ""}
        updates["sheet"]["visible"] = len(study.sheets) > 1
        updates["date_order"]["visible"] = study.question == "date_order" or bool(settings.date_order)
        return {
            self.upload: gr.update(value=None, label=f"Showing {Path(file).name}"),
            self.file: file,
            self.problem: render("demo_problem.html", problem=study.problem),
            self.panel: gr.update(visible=bool(study.columns or study.question or settings != Settings())),
            **{self.fields[name]: gr.update(**update) for name, update in updates.items()},
            self.scored: gr.update(value=study.scored, visible=bool(study.scored)),
            self.page: gr.update(value=study.page, visible=bool(study.page)),
            self.report: study.report,
        }


def _fields() -> dict[str, Any]:
    def pick(label: str, choices: list[tuple[str, str]] | None = None, value: str = "") -> gr.Dropdown:
        return gr.Dropdown(
            choices or [("", "")], value=value, label=label, min_width=200, filterable=False, interactive=True
        )

    orders = [("Choose", ""), *zip(["Day first: 31/01", "Month first: 01/31"], ORDERS, strict=True)]
    with gr.Row():
        fields = {"sheet": pick("Sheet"), "text_column": pick("Comments"), "by": pick("Group by"), "date": pick("Date")}
        fields["date_order"] = pick("Order of the dates", orders)
    with gr.Accordion("More", open=False):
        with gr.Row():
            hint = "camera, battery, then Enter"
            fields["about"] = gr.Textbox("", label="Sentiment towards", placeholder=hint, max_lines=1, min_width=260)
            fields["weight"] = pick("Weight by")
            fields["suffix"] = pick("Download as", FORMATS, Settings().suffix)
        with gr.Row():
            fields["skip_rows"] = gr.Number(None, label="Rows above the header", precision=0)
            fields["no_header"] = gr.Checkbox(label="There is no header")
    return fields


def _choices(study: Study) -> dict[str, list[tuple[str, str]]]:
    """Each list's entries, as what is shown and what is sent. The first is what happens if nothing is chosen."""

    def entries(names: list[str], setting: str, otherwise: str) -> list[tuple[str, str]]:
        # A name that is repeated, or that could be taken for a number, is sent as its number.
        rest = [
            (
                name or f"Column {number}",
                name if names.count(name) == 1 and name and not name.isdecimal() else str(number),
            )
            for number, name in enumerate(names, 1)
        ]
        found = study.found.get(setting)
        return [(f"{found} (found)" if found else otherwise, ""), *rest]

    return {
        "sheet": entries(study.sheets, "sheet", "Choose"),
        "text_column": entries(study.columns, "text_column", "Choose"),
        "by": entries(study.columns, "by", "Nothing"),
        "date": entries(study.columns, "date", "None") + [("None", NO_DATE)] * bool(study.found.get("date")),
        "weight": entries(study.columns, "weight", "Nothing"),
    }
