"""The comments inside the JSON that each platform writes."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, NamedTuple

from ecmag.tables.columns import OUTER

Record = dict[str, Any]
# How often each thing happened, by a notice's kind and words, which may have a place for the count.
Tally = Counter[tuple[str, str]]

MORE_PAGES = ("left_out", "the last page points to a next one, so there are more pages than were downloaded.")
_NO_COMMENTS = ("left_out", "videos with no comments: {:,}.")
_MISSING_REPLIES = ("left_out", "replies that totalReplyCount counts, but that are not in their threads: {:,}.")
_NO_TEXT = ("left_out", "entries left out for having no text, such as photos and reactions: {:,}.")
_RECODED = ("repaired", "cells that Meta wrote as escaped bytes, and that are letters again: {:,}.")


class Export(NamedTuple):
    """A kind of JSON file: how to get the records out of each value, and what is known of their keys."""

    name: str = ""
    unpack: Callable[[Any, Tally], Iterator[Any]] | None = None
    date: str | None = None
    text_column: str | None = None


def find_export(values: Sequence[Any]) -> Export | None:
    """The platform that wrote these values, if it is a known one."""
    for value in values[:10]:
        if not isinstance(value, dict):
            return None
        if value.keys() >= {"extractor", "webpage_url"} or value.get("_type") == "playlist":
            return Export("yt-dlp's JSON", _yt_dlp, "timestamp")
        items = value["items"] if isinstance(value.get("items"), list) else [value]
        if any(map(_is_youtube_comment, items[:1])):
            return Export("YouTube's API", _youtube)
        if any(map(_is_meta_entry, _meta_entries(value)[:10])):
            return Export("Instagram's or Facebook's download", _meta, "time")
    return None


def with_context(record: Record, context: Record, *, prefix: str = OUTER) -> Record:
    """A record with what is said of it and its neighbours, under other names where they clash."""
    merged = dict(record)
    for name, cell in context.items():
        while name in merged and merged[name] != cell:
            name = prefix + name
        merged[name] = cell
    return merged


def _yt_dlp(info: Record, tally: Tally) -> Iterator[Record]:
    """A video's comments, or those of each video in a playlist. A video that could not be fetched is null."""
    for entry in info.get("entries") or ():
        yield from _yt_dlp(entry or {}, tally)
    tally[_NO_COMMENTS] += not info.get("entries") and not info.get("comments")
    for comment in info.get("comments") or ():
        yield with_context(comment, {"video_id": info.get("id"), "video_title": info.get("title")})


def _is_youtube_comment(value: Any) -> bool:
    snippet = value.get("snippet") if isinstance(value, dict) else None
    return isinstance(snippet, dict) and bool(snippet.keys() & {"topLevelComment", "textOriginal", "textDisplay"})


def _youtube(resource: Record, tally: Tally) -> Iterator[Record]:
    """A page of threads or comments; a thread's first comment and then its replies; or one comment."""
    if "items" in resource:
        tally[MORE_PAGES] = bool(resource.get("nextPageToken"))
        for item in resource["items"]:
            yield from _youtube(item, tally)
        return
    thread = dict(resource["snippet"])
    if not (top := thread.pop("topLevelComment", None)):
        yield _youtube_comment(resource)
        return
    yield with_context(_youtube_comment(top), thread, prefix="thread_")
    replies = (resource.get("replies") or {}).get("comments", ())
    tally[_MISSING_REPLIES] += max(thread.get("totalReplyCount", 0) - len(replies), 0)
    for reply in replies:
        yield with_context(_youtube_comment(reply), {"videoId": thread["videoId"]} if "videoId" in thread else {})


def _youtube_comment(comment: Record) -> Record:
    record = {"id": comment.get("id"), **comment.get("snippet", {})}
    if isinstance(channel := record.get("authorChannelId"), dict):
        record["authorChannelId"] = channel.get("value")
    return record


def _meta_entries(value: Record) -> list[Any]:
    """Meta gives a list of entries, alone or under a key such as `comments_v2` or `messages`."""
    lists = (cell for key, cell in value.items() if isinstance(cell, list) and ("comments" in key or key == "messages"))
    return [value] if _is_meta_entry(value) else next(lists, [])


def _is_meta_entry(entry: Any) -> bool:
    keys = entry.keys() if isinstance(entry, dict) else set()
    if keys & {"string_map_data", "string_list_data", "label_values"} or keys >= {"sender_name", "timestamp_ms"}:
        return True
    parts = entry["data"] if keys >= {"timestamp", "data"} and isinstance(entry["data"], list) else []
    return any(isinstance(part, dict) and (isinstance(part.get("comment"), dict) or "post" in part) for part in parts)


def _meta(value: Record, tally: Tally) -> Iterator[Record]:
    for entry in _meta_entries(value) or [value]:
        fields = _meta_fields(entry)
        texts = (fields.pop(key) for key in ("comment", "content", "post", "message", "value") if key in fields)
        if not (text := next(texts, None)) or "href" in fields:  # beside a link, a value is an account's name
            tally[_NO_TEXT] += 1
            continue
        seconds = fields.pop("time", 0) or fields.pop("timestamp", 0) or fields.pop("timestamp_ms", 0) / 1000
        record = {"time": datetime.fromtimestamp(seconds, UTC) if seconds else None, **fields, "text": text}
        yield {key: _recoded(cell, tally) for key, cell in record.items()}


def _meta_fields(entry: Record) -> Record:
    """An entry's plain values, from any of the places where Instagram and Facebook put them."""
    fields = dict(entry)
    for part in [*entry.get("data", ()), *entry.get("string_list_data", ())]:
        fields |= part["comment"] if isinstance(part.get("comment"), dict) else part
    labelled = entry.get("string_map_data") or {part.get("label", ""): part for part in entry.get("label_values", ())}
    for label, part in labelled.items():
        fields[label.lower().replace(" ", "_")] = part.get("value") or part.get("timestamp")
    return {key: cell for key, cell in fields.items() if key and not isinstance(cell, dict | list)}


def _recoded(cell: Any, tally: Tally) -> Any:
    """Meta escapes each byte of UTF-8 as if it were a character."""
    if isinstance(cell, str) and not cell.isascii():
        with suppress(UnicodeError):
            cell = cell.encode("latin-1").decode()
            tally[_RECODED] += 1
    return cell
