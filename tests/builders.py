"""Small fictional filings in the shapes that real ones take."""

import shutil

from safetensors.numpy import load_file, save_file

from causeline.models.folder import SHIPPED, ModelFolder
from causeline.sources.files import SAMPLE

QUARTERLY = SAMPLE / "harrowmere-10-Q-2025-06-30.htm"
RELEASE = SAMPLE / "quillbrook-8-K-2025-07-24.txt"
POINTER_ONLY = SAMPLE / "tessaline-10-K-2024-12-31.txt"

MDNA = "Management’s Discussion and Analysis of Financial Condition and Results of Operations"
SALES = "Net sales rose 5% due to higher prices."
RISK = "A strike could halt our only plant."
ELSEWHERE = "This sentence belongs to another part of the report."


def page(*parts):
    """Each part is markup, or else the text of a paragraph."""
    body = "\n".join(part if part.startswith("<") else f"<p>{part}</p>" for part in parts)
    return f"<html><body>{body}</body></html>"


def bold(text, size=10):
    return f'<p style="font-weight:700;font-size:{size}pt">{text}</p>'


def table(*rows):
    cells = ("".join(f"<td>{cell}</td>" for cell in row) for row in rows)
    return f"<table>{''.join(f'<tr>{row}</tr>' for row in cells)}</table>"


def annual_report(*mdna, risks=(RISK,), form="10-K"):
    return page(
        bold(f"FORM {form}"),
        bold("Item 1. Business"),
        ELSEWHERE,
        bold("Item 1A. Risk Factors"),
        *risks,
        bold("Item 2. Properties"),
        ELSEWHERE,
        bold(f"Item 7. {MDNA}"),
        *mdna,
        bold("Item 8. Financial Statements and Supplementary Data"),
        ELSEWHERE,
    )


def submission(*documents, accession="9999999902-25-000001", item="Other Events"):
    """Each document is its type and its text."""
    header = (
        f"<SEC-DOCUMENT>{accession}.txt\n<SEC-HEADER>\nACCESSION NUMBER:\t{accession}\n"
        f"CONFORMED SUBMISSION TYPE:\t{documents[0][0]}\nITEM INFORMATION:\t{item}\n"
        "CONFORMED PERIOD OF REPORT:\t20241231\nFILED AS OF DATE:\t20250301\n"
        "FILER:\n COMPANY CONFORMED NAME:\tVELLACOURT TOOLS INC\n CENTRAL INDEX KEY:\t9999999902\n"
        "FILER:\n COMPANY CONFORMED NAME:\tVELLACOURT FINANCE CO\n CENTRAL INDEX KEY:\t9999999903\n"
        "</SEC-HEADER>\n"
    )
    parts = (
        f"<DOCUMENT>\n<TYPE>{kind}\n<TEXT>\n{text}\n</TEXT>\n</DOCUMENT>\n"
        for kind, text in documents
    )
    return f"{header}{''.join(parts)}</SEC-DOCUMENT>\n"


def texts(filing, section="mdna"):
    return [sentence.text for sentence in filing.sentences if sentence.section == section]


def damaged_model(folder):
    """The shipped model, with each word given another's vector."""
    model = ModelFolder(shutil.copytree(SHIPPED, folder))
    table = load_file(model.word_table)
    save_file({name: rows[::-1].copy() for name, rows in table.items()}, model.word_table)
    return ModelFolder.open(folder)
