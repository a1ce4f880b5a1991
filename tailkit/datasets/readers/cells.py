"""What the text in a cell is, and columns of text as numbers."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import accumulate
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tailkit.datasets.signal import Question, listed
from tailkit.datasets.source import Source
from tailkit.wording import counted

type Kind = Literal["blank", "missing", "number", "date", "clock", "text"]

_MISSING = re.compile(
    r"MM|M|-+|[–—.?*/]+|#[A-Z/0]+[!?]?|(?i:<?n[/.]?a\.?>?|nan|nat|null|none|missing|[-+]?inf(inity)?)"
)
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
WEEKDAY = r"(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +"
CLOCK = (
    r"(\d{1,3}):(\d\d)(?::(\d\d))?([.,]\d+)? ?([ap]m)?"
    r" ?(?:z|utc|gmt|[a-z]{1,2}[sd]t)? ?([-+]\d\d:?(?:\d\d)?)?"
)
DATE = (
    rf"\d{{1,4}}(?:-\d\d?-|/\d\d?/|\.\d\d?\.)\d\d?(?:\d\d)?|\d{{4}}[-/]\d\d|\d\d?/\d{{4}}|\d{{8}}(?=[ T]\d)"
    rf"|(?:\d{{1,4}}[-. ]*)?{_MONTH}[- ]*\d{{1,4}}(?:,? \d{{4}}(?!:))?"
)
_CURRENCY = r"[$€£¥%]"
_PATTERNS: dict[Kind, re.Pattern[str]] = {
    "missing": _MISSING,
    "date": re.compile(rf"(?:{WEEKDAY})?(?:{DATE})(?:(?:,? +|[T_])(?:{CLOCK}))?", re.IGNORECASE),
    "clock": re.compile(CLOCK, re.IGNORECASE),
    "number": re.compile(
        rf"\(?[-+−]?{_CURRENCY}? ?[-+−]?(?:\d{{1,3}}(?:[,.' ]\d{{3}})+|\d*)(?:[.,]\d+|(?<=\d)\.?)"
        rf"(?:[eEdD][-+]?\d+)?\s?{_CURRENCY}?[-)]?"
    ),
}
_PER_SECOND = {"s": 1.0, "ms": 1e3, "us": 1e6, "ns": 1e9}
_PLAIN = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"


def kind_of(cell: str) -> Kind:
    if not (cell := unicodedata.normalize("NFKC", cell).strip()):
        return "blank"
    # The bound keeps the patterns quick on any input.
    return next(
        (kind for kind, pattern in _PATTERNS.items() if len(cell) < 64 and pattern.fullmatch(cell)), "text"
    )


def in_threads[Item, Result](work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """`map` on all cores, for work that Arrow does outside the interpreter's lock."""
    with ThreadPoolExecutor(min(pa.cpu_count(), 8)) as pool:
        yield from pool.map(work, items, buffersize=16)


def is_text(column: pa.Array | pa.ChunkedArray) -> bool:
    return pa.types.is_string(column.type) or pa.types.is_large_string(column.type)


def converted(column: pa.ChunkedArray, convert: Callable[[pa.Array], np.ndarray]) -> np.ndarray:
    """A column in float64, with its chunks converted side by side."""
    if column.num_chunks == 1:
        return convert(column.chunk(0))
    values = np.empty(len(column))
    ends = list(accumulate(map(len, column.chunks)))

    def fill(placed: tuple[pa.Array, int]) -> None:
        chunk, end = placed
        values[end - len(chunk) : end] = convert(chunk)

    # Threads repay their start only on long chunks.
    spread = in_threads if len(column) > 10_000 * column.num_chunks else map
    list(spread(fill, zip(column.chunks, ends, strict=True)))
    return values


def numbers(
    columns: Sequence[pa.ChunkedArray],
    name: str,
    source: Source,
    comma_is_likely: bool,
    notes: list[str] | None,
) -> np.ndarray:
    """Columns of equal length as numbers, end to end. Words are missing, and other text is refused.

    Without `notes` to account for it in, all that is no number is NaN.
    """
    single = all(column.type == pa.float32() for column in columns)
    kind = pa.string() if any(map(is_text, columns)) else pa.float32() if single else pa.float64()
    cells = pa.chunked_array(
        [chunk for each in columns for chunk in each.cast(kind, safe=False).chunks], kind
    )
    if not is_text(cells):
        return converted(cells, floats).astype(np.float32 if single else np.float64, copy=False)
    if source.decimal != "comma" and not comma_is_likely:
        with suppress(pa.ArrowInvalid):
            return converted(cells, floats)

    comma = _has_decimal_comma(cells, name, source, comma_is_likely)
    values = converted(cells, lambda chunk: _tidied(chunk, comma))
    if notes is None:
        return values
    failed = np.isnan(values)
    unread = pc.utf8_trim_whitespace(cells.filter(failed))
    words = [word for word in pc.unique(unread).to_pylist() if word]
    for word in words:
        # "<0.1" or ">400" is a measurement of some kind, and may be the very extreme that matters.
        if re.search(r"\d", word) and word not in (*source.missing, name) and not word.startswith("#"):
            row = np.flatnonzero(failed)[pc.index(unread, word).as_py()] % len(columns[0]) + 1
            raise Question(
                f"Data row {row:,} of {name!r} holds {word[:80]!r}, which is not a number.",
                "Correct it, or name that text with --missing.",
                {f"{word[:80]} means missing": {"missing": (*source.missing, word)}},
            )
    if words:
        count = pc.sum(pc.not_equal(unread, "")).as_py()
        notes.append(f"Read as missing: {counted(count, 'cell')} with the text {listed(words, 5)}.")
    return values


def floats(chunk: pa.Array) -> np.ndarray:
    """With NaN for null, and timestamps in seconds since 1970."""
    if pa.types.is_timestamp(chunk.type):
        return chunk.view(pa.int64()).to_numpy(zero_copy_only=False) / _PER_SECOND[chunk.type.unit]
    return chunk.cast(pa.float64()).to_numpy(zero_copy_only=False)


def _has_decimal_comma(cells: pa.ChunkedArray, name: str, source: Source, comma_is_likely: bool) -> bool:
    if source.decimal:
        return source.decimal == "comma"
    doubtful = None
    for chunk in cells.chunks:
        for start in range(0, len(chunk), 4096):
            part = chunk.slice(start, 4096)
            # One mark with three digits after it may group thousands. Any other use settles the question.
            grouped = pc.match_substring_regex(part, r"^\D*[1-9]\d{0,2}[.,]\d{3}\D*$")
            clear = part.filter(pc.invert(grouped))
            comma, point = (
                pc.sum(
                    pc.match_substring_regex(
                        clear, rf"^[^{mark}]*{mark}\d+([^.,\d][^.,]*)?$|\d{other}\d{{3}}{other}\d"
                    )
                ).as_py()
                or 0
                for mark, other in ((",", r"\."), (r"\.", ","))
            )
            if comma or point:
                return comma > point
            suspects = part.filter(grouped if comma_is_likely else pc.match_substring_regex(part, r"\d,\d"))
            doubtful = doubtful or (suspects[0].as_py() if len(suspects) else None)
    if doubtful:
        raise Question(
            f"In {name!r}, {doubtful.strip()[:80]!r} could have a decimal mark or a thousands separator.",
            "Pass --decimal point or --decimal comma.",
            {"The decimal mark is a point": {"decimal": "point"}, "It is a comma": {"decimal": "comma"}},
        )
    return False


def _tidied(chunk: pa.Array, comma: bool) -> np.ndarray:
    """Numbers as people write them, and NaN for all else."""
    mark, thousands = (",", ".") if comma else (".", ",")
    text = pc.utf8_trim_whitespace(pc.utf8_normalize(chunk, "NFKC"))
    # With a decimal comma, "1.5" must not pass for a plain number: swap the marks' roles first.
    if comma:
        text = pc.replace_substring(pc.replace_substring(text, thousands, "\0"), mark, ".")
    with suppress(pa.ArrowInvalid):
        return floats(text)
    plain = pc.match_substring_regex(text, _PLAIN).fill_null(False)
    odd = text.filter(pc.invert(plain))
    grouped = rf"^[-+]?[1-9]\d{{0,2}}(({r'\x00' if comma else ','}|[' ])\d{{3}})+(\.\d*)?$"
    odd = pc.replace_substring(odd, "−", "-")
    for pattern, replacement in (
        (rf" ?{_CURRENCY} ?", ""),
        (r"^\(([\d.].*)\)$|^([\d.].*)-$", r"-\1\2"),
        (r"(\d)[dD]([-+]\d)", r"\1e\2"),
    ):
        odd = pc.replace_substring_regex(odd, pattern, replacement)
    odd = pc.if_else(
        pc.match_substring_regex(odd, grouped), pc.replace_substring_regex(odd, r"[^-+.\d]", ""), odd
    )
    values = np.empty(len(chunk))
    is_plain = plain.to_numpy(zero_copy_only=False)
    values[is_plain] = floats(text.filter(plain))
    values[~is_plain] = floats(pc.if_else(pc.match_substring_regex(odd, _PLAIN), odd, None))
    return values
