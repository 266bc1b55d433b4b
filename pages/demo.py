"""The live page: type a comment, or drop a file."""

from collections.abc import Callable
from functools import partial, wraps
from html import escape
from typing import Any

import gradio as gr

from ecmag.errors import ECMAGError
from ecmag.pages.demo_files import ONE_QUEUE, FileTab, html
from ecmag.pages.rendering import render
from ecmag.pages.report import SCRIPT
from ecmag.pages.service import AUTO, Service

EXAMPLES = [
    "Padam vera level 🔥 பாட்டு அருமை",
    "Battery nalla illa, romba mosam 😡",
    "പാട്ട് പൊളിച്ചു, kidu aayittund ❤️",
    "ಊಟ ಚೆನ್ನಾಗಿದೆ aadre service thumba slow",
    "Delivery eppudu vastundi?",
]
KEEP_FILES_SECONDS = 3600


def build_demo(model: str | None = None, *, other_language: bool = True) -> gr.Blocks:
    """The page and its API, with the default model or another."""
    service = Service(model)
    show_comment = partial(service.show_comment, other_language=other_language)
    show_comment(EXAMPLES[0])  # a bad model fails now, and a good one is warm
    cleaning = (KEEP_FILES_SECONDS // 6, KEEP_FILES_SECONDS)
    with gr.Blocks(title="ECMAG", analytics_enabled=False, delete_cache=cleaning, fill_width=True) as demo:
        html(render("demo_header.html", model=service.classifier(AUTO, other_language).model), js_on_load=SCRIPT)
        with gr.Tab("A comment"):
            _comment_tab(show_comment)
        with gr.Tab("A file"):
            FileTab(service.classifier(AUTO, other_language))
        _api(service, other_language)
    return demo


def _comment_tab(show_comment: Callable[[str], str]) -> None:
    comment = gr.Textbox(label="Comment", placeholder="Type in either script, or in both", lines=2, autofocus=True)
    view = html(show_comment(""), elem_id="explanation")
    gr.Examples(EXAMPLES, comment, cache_examples=False)
    options = {"trigger_mode": "always_last", "show_progress": "hidden", "api_visibility": "private"}
    comment.change(show_comment, comment, view, **options, **ONE_QUEUE)


def _api(service: Service, other_language: bool) -> None:
    gr.api(_with_messages(service.predict), api_name="predict", **ONE_QUEUE)
    gr.api(_with_messages(service.explain), api_name="explain", **ONE_QUEUE)
    # Gradio moves files only for components, so this endpoint has some that are never shown.
    with gr.Row(visible=False):
        arguments = [gr.File(), gr.Textbox(""), gr.Textbox(AUTO), gr.Checkbox(other_language)]
        answers = [gr.HTML(), gr.File()]
        gr.Button().click(_with_messages(service.score_file), arguments, answers, api_name="score_file", **ONE_QUEUE)


def _with_messages(handler: Callable[..., Any]) -> Callable[..., Any]:
    """Answer a caller's mistake with a message. Gradio takes it for HTML, and it may quote the caller's text."""

    @wraps(handler)
    def guarded(*args: Any) -> Any:
        try:
            return handler(*args)
        except ECMAGError as error:
            raise gr.Error(escape(str(error), quote=False), print_exception=False) from error

    return guarded
