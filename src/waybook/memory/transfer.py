"""Memory as sorted JSON Lines, and back. One line is one fact, so that files diff and merge well."""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterator, Sequence
from typing import Final, NamedTuple

import msgspec
from msgspec.structs import replace

from waybook.errors import Invalid, NotFound, TooLarge, WaybookError
from waybook.memory import checks, dates, terms, writing
from waybook.store.logbook import Logbook
from waybook.store.memory_tables import MemoryTables
from waybook.store.records import Entry, Relation, Schema, Trace, Traced, Weight
from waybook.store.shelf import Shelf

MAX_BYTES: Final = 512 * 2**20
_UNICODE: Final = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_CONFLICT_MARK: Final = re.compile(r"<{7}|={7}|>{7}|\|{7}")


class _Line(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True):
    entry: Entry | None = None
    relation: Relation | None = None
    schema: Schema | None = None
    trace: Trace | None = None
    traced: Traced | None = None
    weight: Weight | None = None


Record = Entry | Relation | Schema | Trace | Traced | Weight
Records = list[tuple[int, Record]]  # each with its line's number


class Counts(NamedTuple):
    entries: int
    relations: int
    traces: int
    unchanged: int


def lines(shelves: Sequence[Shelf]) -> list[str]:
    def each(shelf: Shelf) -> Iterator[_Line]:
        for _, entry in shelf.all_entries():
            yield _Line(entry=entry)
        yield from (_Line(relation=relation) for relation in shelf.all_relations())
        yield from (_Line(schema=schema) for schema in shelf.schemas())
        logbook, name = Logbook(shelf), shelf.namespace
        yield from (_Line(trace=trace) for trace in logbook.traces(logbook.keys()).values())
        yield from (_Line(traced=Traced(namespace=name, anchor=anchor)) for anchor in logbook.anchors())
        yield from (_Line(weight=weight) for weight in logbook.all_weights())

    encode = msgspec.json.Encoder(order="deterministic").encode
    text = (encode(line).decode() for shelf in shelves for line in each(shelf))
    # Some tools take these for line ends.
    return sorted(
        re.sub("[\x85\u2028\u2029]", lambda found: f"\\u{ord(found[0]):04x}", line) for line in text
    )


def read(data: bytes) -> Records:
    if len(data) > MAX_BYTES:
        raise TooLarge(f"The file is over {MAX_BYTES >> 20} MB. Import it in parts, the entries first.")
    decoder, records = msgspec.json.Decoder(_Line), Records()
    for number, line in enumerate(re.split(r"\r\n|[\r\n]", _text(data)), start=1):
        if line := line.strip().strip("\ufeff"):  # joined files have a mark at each joint
            try:
                found = [part for part in msgspec.structs.astuple(decoder.decode(line)) if part is not None]
                if len(found) != 1:
                    raise Invalid("it must hold one `entry`, or one `relation` or other record")
                records.append((number, _checked(found[0])))
            except (msgspec.MsgspecError, RecursionError, WaybookError) as error:
                cause = "it is git's mark of a merge conflict" if _CONFLICT_MARK.match(line) else error
                raise Invalid(_at(number, cause)) from error
    return records


def _text(data: bytes) -> str:
    """JSON is Unicode. Guessing at another encoding could store the wrong letters for good."""
    encoding = next((name for mark, name in _UNICODE if data.startswith(mark)), "utf-8")
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        number = data[: error.start].decode(encoding, errors="replace").count("\n") + 1
        raise Invalid(_at(number, f"it is not {encoding.upper()}; save the file as UTF-8")) from error


def _at(number: int, cause: object) -> str:
    return f"Bad line {number}: {str(cause).rstrip('.')}. Nothing was imported."


def _checked(record: Record) -> Record:
    if isinstance(record, Trace):
        return replace(record, timestamp=dates.stamp(dates.moment(record.timestamp, "timestamp")))
    if not isinstance(record, Entry):
        return record
    checks.entry(record)
    return replace(record, created_at=dates.stamp(dates.moment(record.created_at, "created_at")))


def load(connection: MemoryTables, records: Records, namespace: str | None) -> Counts:
    """Add what is new. An entry that is here under another id takes that line's relations."""
    # Every import claims its namespaces in the same order, so that no two wait for each other.
    names = sorted({namespace or record.namespace for _, record in records})
    shelves = {name: Shelf(connection, name) for name in names}
    ends: dict[tuple[str, str], writing.Stored] = {}
    entries = relations = traces = others = 0

    def end(shelf: Shelf, entry_id: str) -> writing.Stored:
        if (shelf.namespace, entry_id) in ends:
            return ends[shelf.namespace, entry_id]
        if (key := shelf.key_of(entry_id)) is None:
            raise NotFound(f"no entry has the id {entry_id!r}, here or in the file")
        return writing.Stored(key, entry_id, created=False)

    def order(line: tuple[int, Record]) -> tuple[bool, str]:
        """Entries first, and the oldest first: among equal matches, recall prefers what was added last."""
        return (False, line[1].created_at) if isinstance(line[1], Entry) else (True, "")

    for number, record in sorted(records, key=order):
        name = namespace or record.namespace
        shelf = shelves[name]
        try:
            shelf.create(terms.analyser())
            if isinstance(record, Entry):
                stored = ends[name, record.id] = writing.add(shelf, replace(record, namespace=name))
                entries += stored.created
            elif isinstance(record, Relation):
                relations += writing.relate(shelf, end(shelf, record.from_), end(shelf, record.to), record)
            elif isinstance(record, Trace):
                traces += Logbook(shelf).add(replace(record, namespace=name))
            elif isinstance(record, Traced):
                others += Logbook(shelf).put_anchor(record.anchor, replace=False)
            elif isinstance(record, Weight):
                others += Logbook(shelf).add_weight(record)
            else:
                others += shelf.put_schema(record.hash, record.tables)
        except WaybookError as error:
            kind = Invalid if isinstance(error, NotFound) else type(error)
            raise kind(_at(number, error)) from error
    return Counts(entries, relations, traces, len(records) - entries - relations - traces - others)
