"""Tiny corpora in the formats of EventStoryLine, Causal-TimeBank and the authors' graphs."""

import itertools
from zipfile import ZipFile

from causeline.models.amr.graphs import graph_of
from causeline.models.amr.paths import paths_of
from causeline.records import Event, EventPair, EventSentence, ParsedSentence, Span

TOPICS = ["1", "7", "14", "20", "30", "37"]
NOUNS = ["flood", "strike", "delay", "crash", "protest", "fire", "drought"]


def story(first, joint, second):
    """Its events are the second and the fifth word. Only "caused" links them."""
    text = f"The {first} {joint} a {second} ."
    head = "cause-01 :ARG0 {} :ARG1 {}" if joint == "caused" else "follow-01 :ARG1 {} :ARG2 {}"
    return text, "(c / " + head.format(f"(a / {first}-01)", f"(b / {second}-01)") + ")"


def stories():
    for first, second in itertools.cycle(itertools.permutations(NOUNS, 2)):
        yield from (story(first, joint, second) for joint in ("caused", "followed"))


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def cat_xml(texts, id_key, markables, relations=""):
    words = [(number, word) for number, text in enumerate(texts) for word in text.split()]
    tokens = "".join(
        f'<token {id_key}="{token}" sentence="{number}" number="{token}">{word}</token>\n'
        for token, (number, word) in enumerate(words, start=1)
    )
    return f"<Document>{tokens}<Markables>{markables}</Markables>{relations}</Document>"


def write_esc_document(corpora, name, texts, mentions, links):
    topic = name.partition("_")[0]
    markables = "".join(
        f"<{tag}>" + "".join(f'<token_anchor t_id="{each}"/>' for each in tokens) + f"</{tag}>"
        for tag, tokens in mentions
    )
    xml = cat_xml(texts, "t_id", markables)
    write(corpora / f"esc/annotated_data/v0.9/{topic}/{name}.xml.xml", xml)
    folder = corpora / "esc/evaluation_format/full_corpus/v0.9/event_mentions_extended"
    write(folder / f"{topic}/{name}.tab", "".join(f"{link}\n" for link in links))


def write_corpora(corpora):
    supply, graphs = stories(), {}
    for topic, number in itertools.product(TOPICS, (1, 2)):
        told = dict(itertools.islice(supply, 4))
        graphs |= told
        mentions = [("ACTION_OCCURRENCE", [6 * row + word]) for row in range(4) for word in (2, 5)]
        links = ["2\t5\tPRECONDITION", "14\t17\tPRECONDITION"]
        write_esc_document(corpora, f"{topic}_{number}ecbplus", told, mentions, links)
    (corpora / "causal-timebank").mkdir()
    with ZipFile(corpora / "causal-timebank/Causal-TimeBank-CAT.zip", "w") as archive:
        events = "".join(
            f'<EVENT id="{event}"><token_anchor id="{token}"/></EVENT>'
            for event, token in enumerate([2, 5, 8, 11])
        )
        link = '<CLINK><source id="3"/><target id="2"/></CLINK>'
        archive.writestr("wsj_0001.xml", cat_xml(list(graphs)[:2], "id", events, link))
    entries = "\n\n".join(f"# ::snt {text}\n{graph}" for text, graph in graphs.items())
    for corpus in ("EventStoryLine", "Causal-TimeBank"):
        write(corpora / f"semsin-amr/data/{corpus}/amr_data/sentences.txt", entries)
    return corpora


def parsed(text, graph, *mentions, causal=()):
    """`causal` holds pairs of indices into `mentions`, the cause first."""
    events = tuple(
        Event((Span(text.index(word), text.index(word) + len(word)),)) for word in mentions
    )
    directions = dict.fromkeys(causal, True) | {pair[::-1]: False for pair in causal}
    pairs = tuple(
        EventPair(*pair, pair in directions, directions.get(pair))
        for pair in itertools.combinations(range(len(events)), 2)
    )
    sentence = EventSentence(text, "document", None, text, events, pairs)
    aligned = graph_of(sentence, graph)
    return ParsedSentence(sentence, aligned, paths_of(aligned, pairs))
