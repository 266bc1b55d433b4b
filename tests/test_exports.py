import json
import re
from datetime import UTC, datetime

import pandas as pd
import pytest

from ecmag.errors import ECMAGError
from ecmag.tables import UnclearError, open_table

from .files import comments, read, said


def lines(*records):
    return "\n".join(map(json.dumps, records))


def test_json_keys_may_vary_and_values_keep_their_types(save):
    content = '{"text": "a", "id": 12345678901234567890123}\n{"tags": [1, {"x": null}], "text": 7}\n{}\n'
    assert read(save(content, "a.jsonl")) == [
        ["text", "id", "tags"],
        ["a", 12345678901234567890123, None],
        [7, None, [1, {"x": None}]],
        [None, None, None],
    ]
    assert comments(save(content, "a.jsonl")) == ["a", "7", ""]


@pytest.mark.parametrize("indent", [None, 1])
def test_a_long_json_array_is_read_in_pieces(save, indent):
    records = [{"text": "🔥" * (number % 40), "likes": -1.5e-7, "heart": False} for number in range(4000)]
    assert read(save(json.dumps(records, indent=indent), "a.json"))[1:] == [list(row.values()) for row in records]


def api_comment(id, text, **fields):
    snippet = {"textDisplay": text.replace("&", "&amp;"), "textOriginal": text, "authorChannelId": {"value": "UC1"}}
    return {"kind": "youtube#comment", "id": id, "snippet": snippet | fields}


def test_api_pages_give_each_comment_and_reply_as_written(save):
    thread = {
        "id": "a",
        "snippet": {"videoId": "v", "totalReplyCount": 1, "topLevelComment": api_comment("a", "BGM & songs")},
        "replies": {"comments": [api_comment("a.b", "aama", parentId="a")]},
    }
    page = json.dumps({"kind": "youtube#commentThreadListResponse", "nextPageToken": "x", "items": [thread]}, indent=2)
    path = save(page + "\n" + page, "pages.json")
    assert comments(path) == ["BGM & songs", "aama"] * 2
    assert read(path)[:3] == [
        ["id", "textDisplay", "textOriginal", "authorChannelId", "videoId", "totalReplyCount", "parentId"],
        ["a", "BGM &amp; songs", "BGM & songs", "UC1", "v", 1, None],
        ["a.b", "aama", "aama", "UC1", "v", None, "a"],
    ]


def test_yt_dlp_gives_comments_with_their_video(save):
    info = {"id": "v", "title": "Leo", "extractor": "youtube", "webpage_url": "", "formats": [{}]}
    info["comments"] = [{"id": "a", "text": "semma", "parent": "root"}]
    assert read(save(json.dumps(info), "Leo.info.json")) == [
        ["id", "text", "parent", "video_id", "video_title"],
        ["a", "semma", "root", "v", "Leo"],
    ]


def test_comment_downloader_lines_may_be_named_json(save):
    lines = [{"cid": "a", "text": "semma", "votes": "1.2K", "replies": ""}, {"cid": "b", "text": "ok", "paid": "₹40"}]
    assert comments(save("\n".join(map(json.dumps, lines)), "video.json")) == ["semma", "ok"]


def test_a_wrapper_s_fields_go_with_its_comments(save):
    content = json.dumps([{"id": "v", "comments": [{"id": "a", "text": "semma"}]}])
    assert read(save(content, "a.json")) == [["id", "text", "outer_id"], ["a", "semma", "v"]]


TWO = [{"body": "aama"}, {"body": "illa"}]


@pytest.mark.parametrize(
    "content",
    [
        lines({"code": 200, "message": "Fetched", "data": {"total": 2, "comments": TWO}}),
        lines({"id": "r7", "message": "Done", "data": TWO}),
        lines({"message": "Done", "result": [{"said": "aama"}, {"said": "illa"}]}),
        lines({"ok": True, "message": "Done", "data": ["aama", "illa"]}),
        lines({"message": "Done", "items": TWO[:1]}, {"message": "Done", "items": TWO[1:]}),
        lines({"data": {"edges": [{"node": record} for record in TWO]}}),
        lines({"id": 1, "text": "New trailer out", "comments": TWO}),
        lines({"id": "7", "message": "New menu", "comments": {"data": TWO}}),
        lines({"response": "Fetched all", "result": [{"said": "aama"}, {"said": "illa"}]}),
        lines({"videos": [{"title": "Leo", "comments": ["aama"]}, {"title": "Jailer", "comments": ["illa"]}]}),
    ],
)
def test_a_wrapper_gives_the_comments_in_it(save, content):
    assert comments(save(content, "a.json")) == ["aama", "illa"]


@pytest.mark.parametrize(
    ("key", "inner"), [("said", "dosa"), ("verdict", {"dish": "dosa"}), ("message", {"text": "dosa"})]
)
@pytest.mark.parametrize("is_named", [False, True])
def test_a_record_that_has_a_list_is_no_wrapper(save, key, inner, is_named):
    path = save(lines({"id": 1, key: "aama", "rows": []}, {"id": 2, key: "illa", "rows": [inner]}), "a.jsonl")
    assert comments(path, text_column=key if is_named else None) == ["aama", "illa"]


def test_nested_replies_are_announced_and_a_path_reads_them(save):
    path = save(json.dumps([{"text": "a", "replies": TWO}, {"text": "b", "replies": []}]), "a.json")
    assert comments(path) == ["a", "b"] and "more texts are in 'replies.body'" in said(path)
    assert comments(path, text_column="replies.body") == ["aama", "illa"]


@pytest.mark.parametrize("orient", ["columns", "index", "split"])
def test_pandas_keeps_an_index_that_means_something(save, orient):
    frame = pd.DataFrame({"text": ["aama", "illa"], "likes": [1, 2]}, index=["u7", "u9"])
    rows = [["text", "likes", "index"], ["aama", 1, "u7"], ["illa", 2, "u9"]]
    assert read(save(frame.to_json(orient=orient), "a.json")) == rows


@pytest.mark.parametrize("rest", [{"data": []}, {"id": "r7", "data": {"comments": []}}, {"status": 200}])
def test_an_answer_with_no_comments_is_not_scored_itself(save, rest):
    with pytest.raises(ECMAGError, match="holds no comments"):
        comments(save(lines({"message": "Done", **rest}), "a.json"))


def test_a_text_beside_a_list_of_texts_gets_a_question(save):
    orders = [{"said": said, "items": [{"text": "dosa"}]} for said in ("uppu jaasthi", "vegam illa")]
    with pytest.raises(UnclearError, match=r"'data\.items\.text', 'data\.said'"):
        comments(save(lines({"data": orders}), "a.json"))


def test_a_name_means_the_record_s_own_field_before_a_nested_one(save):
    records = [{"quoted": {"text": "sari"}, "text": text} for text in ("aama", "illa")]
    assert comments(save(lines({"data": records}), "a.json"), text_column="text") == ["aama", "illa"]


def test_several_lists_get_a_question(save):
    with pytest.raises(UnclearError, match=r"'Leo\.body', 'Jailer\.body'"):
        comments(save(lines({"Leo": TWO, "Jailer": TWO}), "a.json"))


def test_a_dotted_path_reaches_a_nested_field_and_leaves_it_nested(save):
    record = {"a": {"b": {"c": "aama"}, "d": "illa"}}
    path = save(lines(record, {"a": None}), "a.jsonl")
    assert comments(path, text_column="a.b.c") == ["aama", ""]
    assert read(path) == [["a"], [record["a"]], [None]]


def test_a_wrapper_longer_than_the_buffer_is_read_whole(save):
    texts = [f"{number} {'aama ' * 200}" for number in range(6000)]
    assert comments(save(lines({"status": "ok", "data": texts}), "a.json")) == texts


def test_half_an_emoji_is_replaced_with_a_notice(save):
    path = save('{"text": "\\ud83d\\udd25"}\n{"text": "aama \\ud83e", "by": {"name": "\\udd25"}}\n', "a.jsonl")
    assert read(path)[1:] == [["🔥", None], ["aama \ufffd", {"name": "\ufffd"}]]
    assert "record 2: half a character" in said(path)


def test_youtube_s_html_stands_in_where_the_original_is_missing(save):
    shown = {"id": "b", "snippet": {"textDisplay": "isn&#39;t<br><b>good</b> &lt;3"}}
    path = save(lines({"items": [api_comment("a", "R&D"), shown]}), "a.json")
    assert comments(path) == comments(path, text_column="snippet.textOriginal") == ["R&D", "isn't\ngood <3"]
    assert read(path)[2][1] == shown["snippet"]["textDisplay"]


def test_youtube_s_missing_replies_and_pages_are_announced(save):
    thread = {"snippet": {"totalReplyCount": 7, "topLevelComment": api_comment("a", "aama", publishedAt="2025-03-01")}}
    first, last = {"nextPageToken": "x", "items": [thread]}, {"items": [thread]}
    assert re.search("more pages.*\n.*replies.*: 7", said(save(lines(first), "a.json")))
    path = save(lines(first, last), "a.json")
    assert "more pages" not in said(path)
    with open_table(path) as table:
        assert table.date_column == "publishedAt"


def test_a_playlist_gives_each_video_s_comments(save):
    videos = [{"id": name, "title": name.title(), "comments": [{"text": "aama"}]} for name in ("leo", "kaithi")]
    path = save(lines({"_type": "playlist", "title": "Trailers", "entries": [*videos, None]}), "a.json")
    assert read(path)[1:] == [["aama", "leo", "Leo"], ["aama", "kaithi", "Kaithi"]]


ESCAPED = "കൊള്ളാം 👌".encode().decode("latin-1")
INSTAGRAM = {"string_map_data": {"Comment": {"value": ESCAPED}, "Time": {"timestamp": 86_400}}}


@pytest.mark.parametrize(
    "content",
    [
        [INSTAGRAM],
        {"comments_reels_comments": [INSTAGRAM]},
        {"comments_v2": [{"timestamp": 1}, {"timestamp": 86_400, "data": [{"comment": {"comment": ESCAPED}}]}]},
        {"participants": [], "messages": [{"sender_name": "Mala", "timestamp_ms": 86_400_000, "content": ESCAPED}]},
    ],
)
def test_meta_s_downloads_get_their_letters_back(save, content):
    [names, row] = read(path := save(json.dumps(content), "a.json"))
    assert (row[names.index("time")], comments(path)) == (datetime(1970, 1, 2, tzinfo=UTC), ["കൊള്ളാം 👌"])


@pytest.mark.parametrize(
    ("stamp", "time"),
    [
        ("{} - ", "05/11/25, 7:02 pm"),
        ("{} - ", "05/11/2025, 19:02"),
        ("{} - ", "11/5/25, 7:02\u202fp.m."),
        ("{} - ", "5/11/25, பிற்பகல் 7:02"),
        ("[{}] ", "05/11/25, 7:02:10\u202fPM"),
        ("\u200e[{}] ", "05.11.25, 19:02:10"),
    ],
)
def test_a_whatsapp_chat_is_one_row_a_message(save, stamp, time):
    entries = [
        "Mala added Ravi",
        "Family: \u200eMessages and calls are end-to-end encrypted.",
        "Mala: saapadu: semma\r\n\r\nvilai - jaasthi",
        "Ravi: <Media omitted>",
        "Ravi: \u200eimage omitted",
        "+91 90000 00000: aama <This message was edited>",
    ]
    path = save("".join(f"{stamp.format(time)}{entry}\r\n" for entry in entries), "chat.txt")
    time = time.replace("\u202f", " ")
    assert read(path) == [
        ["time", "sender", "text"],
        [time, "Mala", "saapadu: semma\n\nvilai - jaasthi"],
        [time, "+91 90000 00000", "aama"],
    ]
    assert "lines 1, 2, 6, ... (4 in all): left out" in said(path)
