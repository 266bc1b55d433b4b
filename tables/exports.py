"""The comments inside the JSON that YouTube's API and downloaders write."""

from collections.abc import Iterator
from typing import Any

from ecmag.tables.columns import TEXT_NAMES, fold, has_usual_name

Record = dict[str, Any]

_LIST_KEYS = ("comments", "items", "data", "results", "records", "rows")
_WRAPPER_KEYS = frozenset({"snippet", "extractor", *_LIST_KEYS})


def unpack(value: Any, text_column: str | None) -> Iterator[Any]:
    """The records in a JSON value: itself, or the comments that it wraps."""
    if isinstance(value, str):
        yield {"text": value}
    elif not isinstance(value, dict) or _WRAPPER_KEYS.isdisjoint(value):
        yield value
    elif _is_api_resource(value):
        yield from _api_comments(value)
    elif (key := _list_key(value, text_column)) is None:
        yield value
    else:
        context = _context(value, key)
        for item in value.get(key) or ():
            for record in unpack(item, text_column):
                yield _with_context(record, context) if context and isinstance(record, dict) else record


def _is_video_info(value: Record) -> bool:
    return "extractor" in value and "webpage_url" in value


def _is_api_resource(value: Record) -> bool:
    snippet = value.get("snippet")
    return isinstance(snippet, dict) and not snippet.keys().isdisjoint(
        {"topLevelComment", "textOriginal", "textDisplay"}
    )


def _api_comments(resource: Record) -> Iterator[Record]:
    """A comment, or a thread's first comment and then its replies."""
    thread = dict(resource["snippet"])
    if top := thread.pop("topLevelComment", None):
        yield _with_context(_api_comment(top), thread, prefix="thread_")
        video = {"videoId": thread["videoId"]} if "videoId" in thread else {}
        for reply in (resource.get("replies") or {}).get("comments", ()):
            yield _with_context(_api_comment(reply), video)
    else:
        yield _api_comment(resource)


def _api_comment(comment: Record) -> Record:
    record = {"id": comment.get("id"), **comment.get("snippet", {})}
    if isinstance(channel := record.get("authorChannelId"), dict):
        record["authorChannelId"] = channel.get("value")
    return record


def _list_key(value: Record, text_column: str | None) -> str | None:
    """The key of the list that a wrapper holds. What has a text of its own is a comment, and no wrapper."""
    if _is_video_info(value):
        return "comments"
    key = next((key for key in _LIST_KEYS if isinstance(value.get(key), list)), None)
    texts = [name for name, cell in value.items() if isinstance(cell, str | None)]
    asked = fold(text_column) if text_column else None
    return None if any(has_usual_name(name, TEXT_NAMES) or fold(name) == asked for name in texts) else key


def _context(wrapper: Record, key: str) -> Record:
    """What a wrapper says of all its comments. The rest of a video's details, and an API's paging, say nothing."""
    if _is_video_info(wrapper):
        return {"video_id": wrapper.get("id"), "video_title": wrapper.get("title")}
    if key == "items" and all(isinstance(item, dict) and _is_api_resource(item) for item in wrapper[key]):
        return {}
    return {name: cell for name, cell in wrapper.items() if name != key}


def _with_context(record: Record, context: Record, *, prefix: str = "outer_") -> Record:
    merged = dict(record)
    for name, cell in context.items():
        while name in merged and merged[name] != cell:
            name = prefix + name
        merged[name] = cell
    return merged
