"""EventStoryLine and Causal-TimeBank, which share the XML of the CAT labelling tool."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import combinations
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from lxml import etree

from causeline.errors import InputError
from causeline.records import Event, EventPair, EventSentence, Span
from causeline.sources.corpora.pinned import CAUSAL_TIMEBANK, ESC

Mention = tuple[int, ...]  # the ids of its tokens
# Whether the first mention is the cause. None for a link with no direction.
Links = Mapping[tuple[Mention, Mention], bool | None]

# Gao et al. (2019) leave these out, and so does every later paper: few of them are ever linked.
_LEFT_OUT = ("_ASPECTUAL", "_CAUSATIVE", "_PERCEPTION", "_REPORTING")
_IS_FORWARD = {"PRECONDITION": True, "FALLING_ACTION": False}


def read_event_corpus(name: str, folder: Path) -> list[EventSentence]:
    """Every sentence that holds an event, with all pairs of its events."""
    try:
        return list(READERS[name](folder))
    except (etree.XMLSyntaxError, BadZipFile, LookupError, ValueError) as error:
        raise InputError(
            f"The corpus in {folder} is damaged: {error}. Replace it, or remove the folder to "
            "have it downloaded."
        ) from error


def _read_esc(folder: Path) -> Iterator[EventSentence]:
    files = ESC.files(folder)
    link_files = {file.stem: file for file in files if file.suffix == ".tab"}
    for file in (file for file in files if file.suffix == ".xml"):
        document, root = file.name.partition(".")[0], _parse(file.read_bytes(), file.name)
        mentions = [
            _mention(markable, "t_id")
            for markable in root.iterfind("Markables/*")
            if "ACTION_" in str(markable.tag) and not str(markable.tag).endswith(_LEFT_OUT)
        ]
        links = _esc_links(link_files[document]) if document in link_files else {}
        yield from _sentences(root, "t_id", document, file.parent.name, mentions, links)


def _esc_links(file: Path) -> Links:
    rows = (line.split() for line in file.read_text("utf-8-sig").splitlines() if line.strip())
    return {
        (_token_ids(first.split("_")), _token_ids(second.split("_"))): _IS_FORWARD.get(kind)
        for first, second, kind in rows
    }


def _read_causal_timebank(folder: Path) -> Iterator[EventSentence]:
    with ZipFile(CAUSAL_TIMEBANK.files(folder)[0]) as archive:
        for name in sorted(archive.namelist()):
            root = _parse(archive.read(name), name)
            mentions = {each.attrib["id"]: _mention(each, "id") for each in root.iter("EVENT")}
            links = {
                (mentions[cause.attrib["id"]], mentions[effect.attrib["id"]]): True
                for link in root.iter("CLINK")
                for cause in link.iter("source")
                for effect in link.iter("target")
            }
            yield from _sentences(root, "id", Path(name).stem, None, mentions.values(), links)


READERS: dict[str, Callable[[Path], Iterator[EventSentence]]] = {
    ESC.name: _read_esc,
    CAUSAL_TIMEBANK.name: _read_causal_timebank,
}


def _parse(content: bytes, name: str) -> etree._Element:
    return etree.fromstring(content, etree.XMLParser(resolve_entities=False), base_url=name)


def _mention(markable: etree._Element, id_key: str) -> Mention:
    return _token_ids(anchor.attrib[id_key] for anchor in markable.iter("token_anchor"))


def _token_ids(ids: Iterable[str]) -> Mention:
    return tuple(sorted(map(int, ids)))


def _sentences(
    root: etree._Element,
    id_key: str,
    document: str,
    topic: str | None,
    mentions: Iterable[Mention],
    links: Links,
) -> Iterator[EventSentence]:
    # Positions are counted here, since a token's `number` means something else in each corpus.
    texts: dict[str, str] = defaultdict(str)
    sentence_of, span_of = {}, {}
    for token in root.iter("token"):
        token_id, number, word = int(token.attrib[id_key]), token.attrib["sentence"], token.text
        start = len(texts[number])
        texts[number] += f"{word or ''} "
        sentence_of[token_id], span_of[token_id] = number, Span(start, len(texts[number]) - 1)
    by_sentence = defaultdict(list)
    # A markable with no tokens stands for a chain of coreferent mentions.
    for mention in sorted(filter(None, mentions)):
        by_sentence[sentence_of[mention[0]]].append(mention)
    for number, found in by_sentence.items():
        events = tuple(Event(tuple(span_of[token] for token in mention)) for mention in found)
        pairs = tuple(_pairs(found, links))
        yield EventSentence(
            f"{document}/{number}", document, topic, texts[number][:-1], events, pairs
        )


def _pairs(mentions: list[Mention], links: Links) -> Iterator[EventPair]:
    for (first, one), (second, other) in combinations(enumerate(mentions), 2):
        if (one, other) in links:
            yield EventPair(first, second, True, links[one, other])
        elif (other, one) in links:
            backward = links[other, one]
            yield EventPair(first, second, True, None if backward is None else not backward)
        else:
            yield EventPair(first, second, False)
