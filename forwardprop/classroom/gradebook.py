"""Read the gradebook that Canvas, Moodle or Blackboard exports."""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from .. import InputError
from ..messages import say
from .platforms import BLACKBOARD, CANVAS, MOODLE, Owner
from .tables import UNREADABLE, Sheet, as_id, letters, readings_of

NUMBER = re.compile(r"\d+([.,]\d+)*")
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
    title: str  # the header without its id
    maximum: str | None  # as the export writes it; None if it takes no points


Roster = tuple[list[Person], list[Column]]


def canvas(table: Sheet) -> Roster:
    """Student,ID,SIS Login ID,Section,Lab 3 (812), then Points Possible."""
    places = {name: table.column(name) for name in CANVAS_IDS}
    names = [table.column(n) for n in ("Student", "LastName", "FirstName")]
    people, points = [], [""] * len(table.header)
    for row in table.rows:
        name = ", ".join(row[n] for n in names if n is not None)
        ids = {h: "" if n is None else as_id(row[n]) for h, n in places.items()}
        if ids["ID"].isdecimal():
            cells, login = {"Student": name} | ids, ids["SIS Login ID"]
            people.append(Person(ids["ID"], name, row, cells, login))
        elif letters(name) == "pointspossible":
            points = row
    return people, [
        Column(number, match[1], points[number])
        for number, cell in enumerate(table.header)
        if (match := re.fullmatch(r"(.*) \(\d+\)", cell))
        and "read only" not in points[number]
    ]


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
            columns.append(Column(number, match[1], maximum))
    user = table.column("Username")
    if user is None:  # the headers are translated
        user = min(2, len(header) - 1)
    names = [n for n in range(min(user, 2)) if "|" not in header[n]]
    for row in table.rows:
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
    header, first = table.header, table.column("Identifier") or 0
    name, grade = table.column("Full name") or 1, table.column("Grade")
    rows = [row for row in table.rows if re.fullmatch(r"\D+\d+", row[first])]
    # The different values in each column, by the column's number.
    values = {n: set(column) for n, column in enumerate(zip(*rows))}
    fixed = {  # after the id, name and status, those that are one number
        n: min(own)
        for n, own in values.items()
        if n > 2 and len(own) == 1 and NUMBER.fullmatch(min(own))
    }
    # Moodle wants its two dates back, to see which grades have changed since.
    dates = [n for n in values if "lastmodified" in letters(header[n])]
    if not grade and fixed:
        grade = max(fixed) - 1  # the maximum follows it, and then the dates
        dates = [
            n
            for n, own in values.items()
            if n > max(fixed) and all(map(MOODLE_DATE.fullmatch, own))
        ][:2]
    if not grade:
        return [], []
    people = []
    for row in rows:
        id = re.sub(r"\D", "", row[first])
        own = {header[n]: row[n] for n in (first, name, *dates)}
        groups = tuple(row[2:grade])  # one of these cells may name a group
        people.append(Person(id, row[name], row, own, groups=groups))
    most = table.column("Maximum Grade") or grade + 1
    return people, [Column(grade, header[grade], fixed.get(most))]


READERS = {CANVAS: canvas, BLACKBOARD: blackboard, MOODLE: moodle}


def read(path: Path) -> tuple[str, Sheet, Roster]:
    """Of the readings that fit a platform, the one with the fullest header."""
    found = [
        (platform, table, roster)
        for table in readings_of(path)
        for platform, reader in READERS.items()
        if all(roster := reader(table))
    ]
    if not found:
        raise InputError(say("grade.unknown", path=path))
    return max(found, key=lambda each: sum(map(bool, each[1].header)))


class Gradebook:
    def __init__(self, path: Path, wanted: str | None, title: str) -> None:
        """The rubric's `title` chooses the column if none is `wanted`."""
        self.platform, self.table, (self.people, columns) = read(path)
        name, header = letters(wanted or title), self.table.header
        found = [c for c in columns if name == letters(header[c.number])]
        found = found or [c for c in columns if name == letters(c.title)]
        if wanted is None and len(columns) == 1:
            found = columns
        if len(found) != 1:
            flags = "\n".join(f'  --column "{header[n]}"' for n, *_ in columns)
            raise InputError(say("grade.which", path=path, choices=flags))
        self.column, self.title = found[0], header[found[0].number]
        if self.column.maximum is None:
            key = f"grade.no-points-{self.platform}"
            raise InputError(say(key, path=path, column=self.title))
        if self.platform == MOODLE and UNREADABLE in "".join(header):
            raise InputError(say("grade.encoding", path=path))
        self.by_id = {person.id.casefold(): person for person in self.people}
        self.by_login = {p.login.casefold(): p for p in self.people if p.login}
        self.groups: dict[str, list[Person]] = defaultdict(list)
        for person in self.people:
            for group in set(map(letters, person.groups)) - {""}:
                self.groups[group].append(person)
        self.in_groups = self.platform == MOODLE and "Group" in header

    def people_for(self, owner: Owner) -> list[Person]:
        """The rows that get this owner's mark. A Moodle group has several."""
        if owner.platform not in (None, self.platform):
            return []
        index = self.by_id if owner.platform else self.by_login
        person, called = index.get(owner.key[1]), letters(owner.name)
        if not self.in_groups or (person and letters(person.name) == called):
            return [person] if person else []
        # A group's id can equal a participant's, so only its name can be used.
        members = self.groups.get(called, [])
        names = {g for p in members for g in p.groups if letters(g) == called}
        return members if len(names) == 1 else []

    def fits(self, owners: list[Owner]) -> bool:
        """Is it this class's gradebook? The owners show if they are groups."""
        self.in_groups |= any(letters(o.name) in self.groups for o in owners)
        return any(map(self.people_for, owners))
