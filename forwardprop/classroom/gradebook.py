"""Read the gradebook that Canvas, Moodle or Blackboard exports."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import NamedTuple

from .. import InputError
from ..messages import say
from .platforms import BLACKBOARD, CANVAS, MOODLE, Owner
from .tables import UNREADABLE, Sheet, as_id, letters, readings_of

NUMBER = re.compile(r"\d+([.,]\d+)*")
CANVAS_NAMES = ["Student", "LastName", "FirstName"]
CANVAS_IDS = ["ID", "SIS User ID", "SIS Login ID", "Section"]
BLACKBOARD_COLUMN = re.compile(r"(.*?) ?(?:\[[^\[:]*: ?([^\[]*)\] ?)?\|\d+")
MOODLE_DATE = re.compile(r"-|.{0,30}\d{4}.{3,20}")


@dataclass(eq=False)
class Person:
    id: str
    name: str
    row: list[str]
    cells: dict[str, str]  # those that the platform needs to find this row
    login: str = ""  # a plain folder with this name is theirs
    groups: tuple[str, ...] = ()


class Column(NamedTuple):
    number: int
    header: str
    title: str  # the header without its id
    maximum: str | None  # as the export writes it; None if it takes no points


Roster = tuple[list[Person], list[Column]]


def canvas(table: Sheet) -> Roster:
    """Student,ID,SIS Login ID,Section,Lab 3 (812), then Points Possible."""
    people, columns, points = [], [], [""] * len(table.header)
    for row in table.rows:
        names = [table.cell(row, header) for header in CANVAS_NAMES]
        name = ", ".join(filter(None, names))
        ids = {header: as_id(table.cell(row, header)) for header in CANVAS_IDS}
        if ids["ID"].isdecimal():
            cells, login = {"Student": name} | ids, ids["SIS Login ID"]
            people.append(Person(ids["ID"], name, row, cells, login))
        elif letters(name) == "pointspossible":
            points = row
    for number, header in enumerate(table.header):
        match = re.fullmatch(r"(.*) \(\d+\)", header)
        if match and "read only" not in points[number]:
            columns.append(Column(number, header, match[1], points[number]))
    return people, columns


def blackboard(table: Sheet) -> Roster:
    """Last Name,First Name,Username,Lab 3 [Total Pts: 10 Score] |812"""
    people, columns, header = [], [], table.header
    for number, match in enumerate(map(BLACKBOARD_COLUMN.fullmatch, header)):
        if match and not (match[2] or "").startswith("up to"):  # not a sum
            points, _, display = (match[2] or "").partition(" ")
            # 1,000 and 1.000 are a thousand, but 2.125 is a fraction.
            points = re.sub(r"\s|,(?=\d{3}\b)|\.(?=\d\d0\b)", "", points)
            is_text = re.match("Percent|Letter|Text|Complete", display)
            maximum = None if is_text else points
            columns.append(Column(number, match[0], match[1], maximum))
    user = table.columns.get("username", 2)  # the headers may be translated
    names = [n for n, cell in enumerate(header[:user][:2]) if "|" not in cell]
    for row in table.rows if user < len(header) else []:
        if id := as_id(row[user]):
            cells = {header[n]: row[n] for n in names}
            name = ", ".join(cells.values()) or id
            people.append(Person(id, name, row, cells | {header[user]: id}, id))
    return people, columns


def moodle(table: Sheet) -> Roster:
    """Identifier,Full name,Status,Group,Grade,Maximum Grade,...

    If the headers are translated, the cells say which column is which: the
    first holds `Participant 700`, and the maximum is the same in every row.
    """
    header, place = table.header, table.columns.get
    first, name = place("identifier", 0), place("fullname", 1)
    rows = [row for row in table.rows if re.fullmatch(r"\D+\d+", row[first])]
    maxima, dates = {}, []
    for n, own in list(enumerate(zip(*rows)))[3:]:  # after id, name and status
        if len(set(own)) == 1 and NUMBER.fullmatch(own[0]):
            maxima[n] = own[0]
        elif maxima and all(map(MOODLE_DATE.fullmatch, own)):
            dates.append(n)
    if not (grade := place("grade", max(maxima, default=1) - 1)):
        return [], []
    # Moodle wants its two dates back, to see which grades have changed since.
    named = [n for text, n in table.columns.items() if "lastmodified" in text]
    dates = sorted(named) or [n for n in dates if n > grade][:2]
    people = []
    for row in rows:
        id = re.sub(r"\D", "", row[first])
        cells = {header[n]: row[n] for n in (first, name, *dates)}
        groups = tuple(row[2:grade])  # one of these cells may name a group
        people.append(Person(id, row[name], row, cells, groups=groups))
    maximum = maxima.get(place("maximumgrade", grade + 1))
    return people, [Column(grade, header[grade], header[grade], maximum)]


@dataclass
class Gradebook:
    platform: str
    people: list[Person]
    column: Column
    table: Sheet | None = None
    in_groups: bool = False

    def __post_init__(self) -> None:
        self.by_key: dict[tuple[str | None, str], Person] = {}
        self.groups: dict[str, list[Person]] = defaultdict(list)
        names = Counter(person.name.casefold() for person in self.people)
        for person in self.people:
            self.by_key[self.platform, person.id.casefold()] = person
            if person.login:
                self.by_key[None, person.login.casefold()] = person
            if self.platform == MOODLE and names[person.name.casefold()] == 1:
                self.by_key[None, person.name.casefold()] = person
            for group in set(person.groups) - {"", "-"}:
                self.groups[group].append(person)
        self.spellings: dict[str, list[str]] = defaultdict(list)
        for group in self.groups:
            self.spellings[letters(group) or group].append(group)

    def named_in(self, path: str) -> list[Person]:
        """The people whose login is in the path, as in `late/ann (1)`.

        A number can mean anything, so an id must be a folder's whole name.
        """
        path, alone = path.casefold(), r"(?<![^\W_]){}(?![^\W_])"
        return [
            person
            for (platform, id), person in self.by_key.items()
            if id in (path.split("/") if platform else path)
            if re.search(alone.format(re.escape(id)), path)
        ]

    def members_of(self, name: str) -> list[Person]:
        """A file's name may have lost some of its group's punctuation."""
        alike = [name] if name in self.groups else self.spellings[letters(name)]
        return self.groups[alike[0]] if len(alike) == 1 else []

    def people_for(self, owner: Owner) -> list[Person]:
        """The rows that get this owner's mark. A Moodle group has several."""
        person, called = self.by_key.get(owner.key), letters(owner.name)
        # Older Moodles give each member a copy, named <group>-<member>.
        is_own = person and called.endswith(letters(person.name))
        if is_own or not self.in_groups:
            return [person] if person else []
        # A group's id can equal a participant's, so only its name can be used.
        return self.members_of(owner.name)

    def fits(self, owners: list[Owner]) -> bool:
        """Is it this class's gradebook? The owners show if they are groups."""
        self.in_groups |= any(self.members_of(owner.name) for owner in owners)
        return any(map(self.people_for, owners))


def read(path: Path, wanted: str | None, title: str) -> Gradebook:
    """The rubric's `title` chooses the column if none is `wanted`."""
    readers = {CANVAS: canvas, BLACKBOARD: blackboard, MOODLE: moodle}
    readings = []
    for table, platform in product(readings_of(path), readers):
        if all(roster := readers[platform](table)):
            readings.append((platform, table, *roster))
    if not readings:
        raise InputError(say("grade.unknown", path=path))
    fullest = max(readings, key=lambda reading: len(reading[1].columns))
    platform, table, people, columns = fullest
    name = letters(wanted or title)
    found = [c for c in columns if name in map(letters, (c.header, c.title))]
    if wanted is None and len(columns) == 1:
        found = columns
    if len(found) != 1:
        flags = "\n".join(f'  --column "{each.header}"' for each in columns)
        raise InputError(say("grade.which", path=path, choices=flags))
    if found[0].maximum is None:
        key = f"grade.no-points-{platform}"
        raise InputError(say(key, path=path, column=found[0].header))
    if platform == MOODLE and UNREADABLE in "".join(table.header):
        raise InputError(say("grade.encoding", path=path))
    in_groups = platform == MOODLE and "group" in table.columns
    return Gradebook(platform, people, found[0], table, in_groups)
