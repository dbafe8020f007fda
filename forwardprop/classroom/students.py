"""Say whose each file is. The layout is decided once for each PATH: it is one
platform's download, one student, or a folder or loose files for each student.
Whatever lies inside a student's folder or zip is theirs, under any name."""

import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from .. import InputError
from ..messages import say
from .download import Download
from .entries import FROM_START, HISTORY, Entry
from .marks import Register, Student
from .platforms import BLACKBOARD, Owner, Tag, on_blackboard, tags_of

Folder = dict[str, list[Entry]]  # the entries under each name in it
WORK = re.compile(r"(?i).*\.(py|ipynb|rar|7z|tar|t?gz)")


class Finder:
    def __init__(self, register: Register) -> None:
        self.register = register
        self.found: dict[tuple[Owner, Path | None], Student] = {}
        # Ids and folder names that are known to be students', in lower case.
        self.known = {student.owner.key[1] for student in register.students}
        if book := register.gradebook:
            self.known |= {*book.by_id, *book.by_login}

    def students_in(self, paths: list[Path]) -> list[Student]:
        places: dict[Path, list[Entry]] = defaultdict(list)
        for where, path in {path.resolve(): path for path in paths}.items():
            shown_as = path.as_posix() if len(paths) > 1 else ""
            entries = Download(path, shown_as).entries
            is_file = [entry.parts for entry in entries] == [[path.name]]
            places[where.parent if is_file else where] += entries
        for where, entries in places.items():
            self.add_path(where, entries)
        if paths and not self.found:
            raise InputError(say("grade.nobody", path=paths[0]))
        for each in self.found.values():
            if each.owner.platform == BLACKBOARD:
                texts = [e.content for e in each.entries if not e.name]
                each.owner = on_blackboard(each.owner, texts, self.known)
        return list(self.found.values())

    def of(self, owner: Owner, place: Path | None = None) -> Student:
        """`place` keeps apart two students who have one name and no id."""
        new = Student(owner, self.register.rubric)
        return self.found.setdefault((owner, place), new)

    def note(self, key: str, path: str) -> None:
        if (note := say(key, path=path)) not in self.register.skipped:
            self.register.skipped.append(note)

    def add_path(self, where: Path, entries: list[Entry]) -> None:
        folder = folder_of(entries)
        work, title = work_in(folder), without_zip(where.name)
        has_students = self.known & {without_zip(n).casefold() for n in work}
        tags = tags_of(folder, work, self.known)
        own_tag = tags_of([where.name], [], self.known).get(where.name)
        author = only_author(folder)
        if own_tag and len({tag.owner for tag in tags.values()}) < 2:
            self.add_upload(own_tag, entries)
        elif title.casefold() in self.known and not has_students:
            self.of(Owner(title), where).entries += entries
        elif author is not None and not (tags or has_students):
            self.of(Owner(author or title), where).entries += entries
        else:
            for name, tag in tags.items():
                self.add_upload(tag, below(folder.pop(name)))
            if not tags and len(work) == 1 and self.is_class(folder[work[0]]):
                self.note("summary.inside", work[0])
                self.add_path(where / work[0], below(folder.pop(work[0])))
            self.add_class(where, folder)

    def is_class(self, entries: list[Entry]) -> bool:
        """Does this one child of a PATH hold several students?"""
        folder = folder_of(below(entries))
        work = work_in(folder)
        if tags := tags_of(folder, work, self.known):
            owners = {tag.owner for tag in tags.values()}
            return len(owners) > 1 or min(owners).id in self.known
        if len(work) == 1:
            return self.is_class(folder[work[0]])
        return len(work) > 1 and only_author(folder) is None

    def add_upload(self, tag: Tag, entries: list[Entry]) -> None:
        for entry in entries:
            parts = [tag.file, *entry.parts] if tag.file else entry.parts
            own = replace(entry, parts=parts or [""], tag=tag)
            self.of(tag.owner).entries.append(own)

    def add_class(self, where: Path, folder: Folder) -> None:
        work, title = set(work_in(folder)), without_zip(where.name)
        files = {n: own[0] for n, own in folder.items() if own[0].parts == [n]}
        answers = [files[n] for n in files if files[n].engine and n in work]
        for name, own in folder.items():
            authors = authors_of(own[0], answers) if name in files else set()
            if name in files and (authors or name in work):
                for author in authors or {own[0].author}:
                    student = self.of(Owner(author or title), where)
                    add_loose(student, own[0], answers, len(authors) > 1)
            elif name in work:
                student = self.of(Owner(without_zip(name)), where / name)
                student.entries += below(own)
            elif name not in (".DS_Store", ".ipynb_checkpoints"):
                self.note("summary.not-used", own[0].path)


def add_loose(
    student: Student, file: Entry, answers: list[Entry], is_shared: bool
) -> None:
    engines = {each.engine for each in answers if each.author == file.author}
    if is_shared:
        student.doubt("shared", path=file.path)
    else:
        student.entries.append(file)
    is_whole = file.author and engines >= set(student.rubric.engines)
    if file.engine and not is_whole:
        student.doubt("loose")


def authors_of(entry: Entry, answers: list[Entry]) -> set[str]:
    """Whose is a loose file that is no answer: ann_fixed.rar, or helpers.py?"""
    if entry.engine:
        return set()
    named = [
        answer.author
        for answer in answers
        if entry.name.startswith(tuple(answer.author + c for c in "_-. "))
    ]
    if any(named):
        return {max(named, key=len)}
    module = entry.module_in([])
    return {each.author for each in answers if module in each.imports}


def folder_of(entries: list[Entry]) -> Folder:
    folder: Folder = defaultdict(list)
    for entry in entries:
        if any(entry.parts[:1]):
            folder[entry.parts[0]].append(entry)
    return folder


def below(entries: list[Entry]) -> list[Entry]:
    return [replace(entry, parts=entry.parts[1:]) for entry in entries]


def without_zip(name: str) -> str:
    return re.sub(r"(?i)\.zip$", "", name)


def work_in(folder: Folder) -> list[str]:
    """The names that could be a student's work, each on its own."""
    return [name for name, own in folder.items() if is_work(name, own)]


def is_work(name: str, entries: list[Entry]) -> bool:
    first = entries[0]
    if len(first.parts) == 1:
        if first.engine and not first.author:  # it may be the starter
            return not first.is_blank or bool(first.problem)
        is_code = first.engine or WORK.fullmatch(name)
        return bool(is_code) and name not in FROM_START
    is_marks = {"results.json", "grades.csv"} <= {e.name for e in entries}
    if is_marks or name.startswith((".", "venv")):
        return any(e.engine and not HISTORY.search(e.path) for e in entries)
    return True


def only_author(folder: Folder) -> str | None:
    """If answers lie directly in it, and under at most one name, that name."""
    entries = [entry for own in folder.values() for entry in own]
    answers = [e for e in entries if e.engine and not HISTORY.search(e.path)]
    authors = {answer.author for answer in answers}
    if any(len(answer.parts) > 1 for answer in answers):
        return None
    if "" in authors:
        return "" if len(authors) <= 2 else None
    # Beside ann_my_scalar.py, a folder or bo.py would be a classmate's.
    is_alone = len(authors) == 1 and len(work_in(folder)) == len(answers)
    return authors.pop() if is_alone else None
