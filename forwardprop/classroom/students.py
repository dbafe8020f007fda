"""Say whose each file is.

The layout is decided once for each PATH, from the names directly in it.
Whatever lies inside a student's folder or zip is theirs, under any name.
"""

import os
import re
from collections import defaultdict
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

from .. import InputError
from ..messages import say
from . import download
from .marks import Register, Student, paths_of
from .platforms import BLACKBOARD, CANVAS, Owner, Tag, on_blackboard, tags_of
from .work import Entry

Share = tuple[Owner, list[Entry]]
# A loose file of these kinds may be all that a student handed in.
WHOLE_WORK = ".ipynb", ".zip", ".rar", ".7z", ".tar", ".gz", ".tgz"


def students_in(paths: list[Path], register: Register) -> list[Student]:
    found: dict[tuple[Owner, Path | None], list[Entry]] = defaultdict(list)
    for place, entries in places_in(paths).items():
        for owner, own in shares_in(place.name, entries, register):
            # Two students who have one name and no id stay apart.
            found[owner, None if owner.platform else place] += own
    if paths and not found:
        raise InputError(say("grade.nobody", path=paths[0]))
    students, known = [], register.known_ids()
    for (owner, _), own in found.items():
        if owner.platform == BLACKBOARD:
            receipt = "".join(e.code.text for e in own if not e.name)
            owner = on_blackboard(owner, receipt, known)
        students.append(Student(owner, register.rubric, own))
    return students


def places_in(paths: list[Path]) -> dict[Path, list[Entry]]:
    """Single files are read as one folder, unless two have the same name."""
    given = {path.resolve(): path for path in paths}
    files = [p for p in given if p.is_file() and p.suffix.lower() != ".zip"]
    homes = {file: file.parent for file in files}
    if len({file.name for file in files}) == len(files) > 1:
        homes = dict.fromkeys(files, Path(os.path.commonpath(files)))
    places: dict[Path, list[Entry]] = defaultdict(list)
    for whole, path in given.items():
        shown_as = path.as_posix() if len(paths) > 1 else ""
        places[homes.get(whole, whole)] += download.read(path, shown_as)
    return places


def shares_in(top: str, found: list[Entry], register: Register) -> list[Share]:
    """A PATH is one student's work, or else each name in it is a share of a
    class. Folders that wrap all of the work are looked through."""
    if not any(map(is_own, found)):
        register.note("not-used", [paths_of([e for e in found if e.name])])
        return []
    levels = zip(*(entry.parts[:-1] for entry in found if is_own(entry)))
    wrappers = [n[0] for n in takewhile(lambda n: len(set(n)) == 1, levels)]
    depth, known = len(wrappers), register.known_ids()
    entries = below([e for e in found if e.parts[:depth] == wrappers], depth)
    outside = [e for e in found if e.parts[:depth] != wrappers and e.name]
    folder = defaultdict(list)
    for entry in entries:
        if entry.parts[0]:
            folder[entry.parts[0]].append(entry)
    held = {n: {e.engine for e in folder[n] if e.is_answer} for n in folder}
    tags = tags_of(held, known)
    loose = [e for e in entries if len(e.parts) == 1 and is_own(e)]
    authors = {e.author for e in loose if e.is_answer}
    authors |= {n for e in loose for n in starts_of(e) if n.casefold() in known}

    # Does a folder around it, or the lack of any classmate, name one student?
    owners, whole = {tag.owner for tag in tags.values()}, entries + outside
    if len(owners) < 2 and not any(is_known(name, known) for name in folder):
        for name in top, *wrappers:
            if tag := tags_of({name: set()}, known).get(name):
                return [uploaded(tag, whole)]
            if is_known(name, known):
                return [(named(name), whole)]
        # The numbers in ann/lab_3_101_my_scalar.py are ann's own.
        is_sure = any(o.platform != CANVAS or o.id in known for o in owners)
        is_sure |= any(tag.late for tag in tags.values())
        if wrappers and tags and not is_sure:
            return [(named(wrappers[0]), whole)]
    if not tags and is_one_students(entries, authors):
        name = wrappers[0] if wrappers else min(authors, default="") or top
        return [(named(name), whole)]

    shares, left_over = [], [paths_of(outside)]
    authors |= {named(name).name for name in folder if held[name]}
    for name, own in folder.items():
        is_empty = not any(entry.name for entry in own)
        if name in tags:
            shares.append(uploaded(tags[name], below(own)))
        elif own[0].parts != [name] and (is_empty or any(map(is_own, own))):
            shares.append((named(name), below(own)))
        elif names := authors_of(own[0], authors, known):
            file = replace(own[0], is_loose=True)
            shares += [(named(each or top), [file]) for each in names]
        else:
            left_over.append(own[0].path)
    register.note("inside", ["/".join(wrappers)])
    register.note("not-used", left_over)
    return shares


def is_one_students(entries: list[Entry], authors: set[str]) -> bool:
    """Do the answers lie side by side, under at most one name?"""
    own = list(filter(is_own, entries))
    inside = [entry for entry in own if len(entry.parts) > 1]
    if len(authors - {""}) > 1 or any(entry.is_answer for entry in inside):
        return False
    # Beside ann_my_scalar.py, a folder or bo.rar would be a classmate's.
    whole = [entry for entry in own if is_whole(entry) and not entry.is_answer]
    return "" in authors or bool(own and not inside and not whole)


def authors_of(file: Entry, names: set[str], known: set[str]) -> list[str]:
    """Whose a loose file may be. li_wei.rar may be li's, or a classmate's."""
    if file.is_answer:  # a starter with no name is the instructor's
        is_work = file.author or file.is_begun or file.problem
        return [file.author] if is_work else []
    authors = starts_of(file) & names
    if is_whole(file) or is_known(file.author, known):
        authors.add(file.author)
    return sorted(authors)


def starts_of(file: Entry) -> set[str]:
    """li and li_wei, for li_wei.rar. An answer's name has only one author."""
    ends = [] if file.is_answer else re.finditer("(?<=.)[_. -]", file.name)
    return {file.name[: end.start()] for end in ends}


def is_own(entry: Entry) -> bool:
    """May it be a student's own writing?"""
    if entry.is_backup:
        return False
    return entry.is_answer or not entry.is_routine or entry.has_exercises


def is_whole(file: Entry) -> bool:
    return bool(file.problem) or file.name.lower().endswith(WHOLE_WORK)


def below(entries: list[Entry], depth: int = 1) -> list[Entry]:
    return [replace(entry, parts=entry.parts[depth:]) for entry in entries]


def uploaded(tag: Tag, entries: list[Entry]) -> Share:
    """The entries get the names that the student gave them."""
    top = [tag.file] if tag.file else []
    own = [replace(e, parts=top + e.parts, tag=tag) for e in entries]
    return tag.owner, own


def named(name: str) -> Owner:
    return Owner(re.sub(r"(?i)\.zip$", "", name))


def is_known(name: str, known: set[str]) -> bool:
    return named(name).name.casefold() in known
