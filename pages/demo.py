"""The live page: type a comment, or drop a file."""

from collections.abc import Callable
from functools import wraps
from html import escape
from typing import Any

import gradio as gr

from ecmag.pages.rendering import render
from ecmag.pages.service import AUTO, Service

EXAMPLES = [
    "Padam vera level 🔥 பாட்டு அருமை",
    "Trailer nalla illa, romba bore 😴",
    "പാട്ട് പൊളിച്ചു, kidu aayittund ❤️",
    "ಹಾಡು ತುಂಬಾ ಚೆನ್ನಾಗಿದೆ, super guru 👌",
]
KEEP_FILES_SECONDS = 3600
# One queue for every handler: they share the tokenizers, which take one caller at a time.
ONE_QUEUE = {"concurrency_id": "model", "concurrency_limit": 1}


def build_demo(model: str | None = None, *, other_language: bool = True) -> gr.Blocks:
    """The page and its API. Without a model, visitors choose among the bundled ones."""
    service = Service(model)
    service.show_comment(EXAMPLES[0], AUTO, other_language)  # a bad model fails now, and a good one is warm
    cleaning = (KEEP_FILES_SECONDS // 6, KEEP_FILES_SECONDS)
    with gr.Blocks(title="ECMAG", analytics_enabled=False, delete_cache=cleaning) as demo:
        _html(render("demo_header.html"))
        with gr.Row(equal_height=True):
            choices = [(name.title(), name) for name in service.languages]
            options = [
                gr.Radio(choices, value=AUTO, label="Language", visible=not model, scale=2, min_width=320),
                gr.Checkbox(
                    other_language,
                    label="Allow other_language",
                    info="Untick to score English comments too",
                    min_width=240,
                ),
            ]
        with gr.Tab("A comment"):
            _comment_tab(service, options)
        with gr.Tab("A file"):
            _file_tab(service, options)
        gr.api(_with_messages(service.predict), api_name="predict", **ONE_QUEUE)
        gr.api(_with_messages(service.explain), api_name="explain", **ONE_QUEUE)
    return demo


def _comment_tab(service: Service, options: list[Any]) -> None:
    comment = gr.Textbox(label="Comment", placeholder="Type in either script, or in both", lines=2, autofocus=True)
    view = _html(render("demo_comment.html", explanation=None), elem_id="explanation")
    gr.Examples(EXAMPLES, comment, cache_examples=False)
    gr.on(
        [field.change for field in (comment, *options)],
        _with_messages(service.show_comment),
        [comment, *options],
        view,
        trigger_mode="always_last",
        show_progress="hidden",
        api_visibility="private",
        **ONE_QUEUE,
    )


def _file_tab(service: Service, options: list[Any]) -> None:
    with gr.Row():
        with gr.Column():
            upload = gr.File(label="CSV, TSV, xlsx, JSON, Parquet or plain text", elem_id="upload")
            column = gr.Textbox(
                "",
                label="Text column (--text-column)",
                placeholder="Usually found by itself. If not, name it and press Enter",
            )
        with gr.Column():
            chart = _html("", elem_id="chart")
            download = gr.File(label="Scored file", interactive=False, elem_id="download")
    gr.on(
        [column.submit, *(field.change for field in (upload, *options))],
        _with_messages(service.score_file),
        [upload, column, *options],
        [chart, download],
        trigger_mode="always_last",
        api_name="score_file",
        **ONE_QUEUE,
    ).failure(lambda: ("", None), None, [chart, download], api_visibility="private")  # never an earlier file's result


def _html(value: str, **options: Any) -> gr.HTML:
    return gr.HTML(value, apply_default_css=False, js_on_load=None, elem_classes="ecmag", **options)


def _with_messages(handler: Callable[..., Any]) -> Callable[..., Any]:
    """Show a user's mistake as a message. Gradio renders messages as HTML, and they may quote the user's text."""

    @wraps(handler)
    def guarded(*args: Any) -> Any:
        try:
            return handler(*args)
        except ValueError as error:
            raise gr.Error(escape(str(error), quote=False), duration=None, print_exception=False) from error

    return guarded
