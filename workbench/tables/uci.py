"""Sets from the UCI repository. One request describes a set, and a second fetches its table."""

import http.client
import json
import os
import re
import ssl
import tempfile
import threading
import time
import urllib.error
import urllib.parse
import urllib.request
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import certifi
from platformdirs import user_cache_path

from workbench.errors import DataError
from workbench.model.schema import Kind
from workbench.progress import Progress
from workbench.tables.limits import MAX_TEXT_BYTES, check_bytes
from workbench.tables.reading.options import Findings, ReadOptions
from workbench.tables.reading.reader import read_table
from workbench.tables.table import Column, Table

PREFIX = "uci:"
API = "https://archive.ics.uci.edu/api/dataset"
TIMEOUT = 20.0  # seconds without a word from the repository

_ROLES = {"Target": "target", "ID": "ignored", "Other": "ignored"}
_MAX_DESCRIPTION_BYTES = 50_000_000


@dataclass(frozen=True)
class Entry:
    """A set in the cache."""

    number: int
    name: str
    credit: str
    variables: dict[str, list[str]]  # each column's role and type, in the repository's words
    keys: list[str]  # what it has been asked for by

    @property
    def path(self) -> Path:
        return _folder() / f"{self.number}.csv"


def read_uci(key: str, options: ReadOptions, progress: Progress, found: Findings) -> Table:
    """`key` is a set's name or number. The network is used only where the set is not in the cache."""
    key = " ".join(key.casefold().split())
    if not key or (key.isdecimal() and not int(key)):
        raise DataError("Give the name or the number of a UCI set, such as Iris or 53.")
    entry = next((entry for entry in cached() if key in entry.keys), None) or _fetch(key, progress)
    fixed = {"separator": "comma", "header": "yes", "skip": 0}  # as the repository writes every set
    known = {name: value for name, value in fixed.items() if getattr(options, name) in ("auto", -1)}
    table = read_table(entry.path, options.changed(known), progress, found)
    variables = {" ".join(name.split()): item for name, item in entry.variables.items()}
    columns = tuple(_declared(c, *variables[c.name]) if c.name in variables else c for c in table.columns)
    return replace(table, name=entry.name, columns=columns, notes=(entry.credit, *table.notes))


def cached() -> list[Entry]:
    entries = []
    for path in _folder().glob("*.json"):
        try:
            entries.append(Entry(**json.loads(path.read_bytes())))
        except (ValueError, TypeError):
            continue  # a damaged entry is fetched again
    return sorted((entry for entry in entries if entry.path.is_file()), key=lambda entry: entry.name)


def _folder() -> Path:
    return user_cache_path("ensemble-workbench") / "uci"


def _declared(column: Column, role: str, type_: str) -> Column:
    """An input is left to the usual guesses, since the repository lists dates and names as features too."""
    kind: Kind | None = "numeric" if type_ == "Continuous" and role == "Target" else None
    if type_ in ("Categorical", "Binary") and column.distinct <= 100:
        kind = "categorical"
    return replace(column, declared_role=_ROLES.get(role), declared_kind=kind)


def _fetch(key: str, progress: Progress) -> Entry:
    try:
        about = _look_up(key, progress)
        number, name = int(about["uci_id"]), str(about["name"])
        if not about["data_url"]:
            raise DataError(
                f"The UCI repository has no table for {name} ({number}), only its creators' own files. "
                "Download them from its page, and open them here."
            )
        creators = ", ".join(about.get("creators") or ())
        doi = f" DOI {about['dataset_doi']}." if about.get("dataset_doi") else ""
        credit = (
            f"UCI set {number}{f', by {creators}' if creators else ''}.{doi} It keeps its creators' terms."
        )
        roles = {str(item["name"]): [item["role"], str(item.get("type"))] for item in about["variables"]}
        entry = Entry(number, name, credit, roles, [key, str(number), name.casefold()])
        _download(str(about["data_url"]), entry, progress)
    except DataError:
        raise
    except (
        urllib.error.URLError,
        http.client.HTTPException,
        ConnectionError,
        TimeoutError,
        ssl.SSLError,
    ) as error:
        raise DataError(_network_fault(error)) from error
    except (ValueError, KeyError, TypeError) as error:
        raise DataError(f"The UCI repository's answer makes no sense ({error}). Try again later.") from error
    entry.path.with_suffix(".json").write_text(json.dumps(vars(entry)))
    return entry


def _network_fault(error: Exception) -> str:
    if isinstance(error, urllib.error.HTTPError):
        return _status_fault(error.code)
    cause = error.reason if isinstance(error, urllib.error.URLError) else error
    if isinstance(cause, TimeoutError):
        return f"The UCI repository did not answer within {TIMEOUT:g} s. Try again later."
    if isinstance(cause, ssl.SSLCertVerificationError):
        if re.search("expired|not yet valid", cause.verify_message):
            remedy = "If this computer's date is right, the fault is the repository's: try again later."
        else:
            remedy = "If your network has certificates of its own, name their file in SSL_CERT_FILE."
        return f"The UCI repository's certificate was refused ({cause.verify_message.rstrip('.')}). {remedy}"
    if isinstance(cause, ssl.SSLError):
        return f"No secure connection to the UCI repository could be made ({cause.reason}). Try again later."
    if isinstance(cause, http.client.IncompleteRead):
        return "The download from the UCI repository broke off. Try again."
    return (
        f"The UCI repository cannot be reached ({cause}). Check the connection; "
        "sets that were opened before, and the examples, need none."
    )


def _status_fault(status: int) -> str:
    if status in (404, 410):
        return f"The UCI repository lists the set, but its file is not there (status {status}). Try its page."
    if status >= 500 or status == 429:
        return f"The UCI repository is out of order or busy (status {status}). Try again later."
    return f"The UCI repository, or a proxy on the way to it, refused the request (status {status})."


def _look_up(key: str, progress: Progress) -> dict[str, Any]:
    """The repository gives a status in its answer, besides that of HTTP."""
    progress("Asking the UCI repository")
    url = f"{API}?{'id' if key.isdecimal() else 'name'}={urllib.parse.quote(key)}"
    try:
        answer = json.loads(b"".join(block for block, _ in _get(url, _MAX_DESCRIPTION_BYTES, progress)))
    except urllib.error.HTTPError as error:
        answer = {"status": error.code}
    if (status := int(answer["status"])) == 404:
        raise DataError(f"The UCI repository has no set {key!r} (status 404). Check its name or number.")
    if status != 200:
        said = f" It says: {str(answer['message'])[:200]}" if answer.get("message") else ""
        raise DataError(_status_fault(status) + said)
    return dict(answer["data"])


def _download(url: str, entry: Entry, progress: Progress) -> None:
    if not url.startswith(("https://", "http://")):
        raise ValueError(f"the address {url!r}")
    _folder().mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=_folder()) as scratch:
        part = Path(scratch, "part")
        with part.open("wb") as file:
            for block, share in _get(url, MAX_TEXT_BYTES, progress):
                file.write(block)
                progress(f"Downloading {entry.name}", share)
        part.replace(entry.path)


def _get(url: str, limit: int, progress: Progress) -> Iterator[tuple[bytes, float | None]]:
    """The answer in blocks, each with the share that has come so far, if its length is stated."""
    context = ssl.create_default_context()
    if not os.environ.get("SSL_CERT_FILE"):  # on macOS, and in a bundle, Python may find none of the system's
        context.load_verify_locations(certifi.where())
    response = _watched(lambda: urllib.request.urlopen(url, timeout=TIMEOUT, context=context), progress)
    size, done = response.length or 0, 0
    while block := _watched(lambda: response.read1(1 << 20), progress):
        done += len(block)
        check_bytes(max(size, done), limit)
        yield block, done / size if size else None
    response.close()  # not after a failure: closing would wait for the read that was left behind
    if done < size:
        raise http.client.IncompleteRead(b"", size - done)


def _watched(call: Callable[[], Any], progress: Progress) -> Any:
    """The result of a call that may hang. It is left behind at the time-out, or when the user cancels."""
    result: Future[Any] = Future()

    def run() -> None:
        try:
            result.set_result(call())
        except Exception as error:
            result.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    deadline = time.monotonic() + TIMEOUT
    while not wait([result], 0.1).done:
        progress()
        if time.monotonic() > deadline:
            raise TimeoutError
    return result.result()
