"""How large a request to `ecmag serve` may be."""

from ecmag.errors import ECMAGError

MOST_COMMENTS = 10_000
# Room for that many comments of 160 Tamil letters, each of which JSON may write in six bytes.
MOST_BYTES = 10_000_000
# Ten times YouTube's limit. A comment is held whole while it is scored, so its length bounds the memory.
LONGEST_COMMENT = 100_000


class TooLargeError(ECMAGError):
    """A request that is past a limit."""


def check_sizes(comments: list[str]) -> None:
    """Refuse too many comments, or one that is too long."""
    if len(comments) > MOST_COMMENTS:
        raise TooLargeError(f"Expected at most {MOST_COMMENTS:,} comments, got {len(comments):,}. Split the request.")
    for index, comment in enumerate(comments):
        if len(comment) > LONGEST_COMMENT:
            raise TooLargeError(
                f"Expected at most {LONGEST_COMMENT:,} characters in a comment, but comment {index} has "
                f"{len(comment):,}. Send each comment as an item of a list."
            )
