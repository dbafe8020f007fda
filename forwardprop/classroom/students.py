"""Say whose each file is. The layout is decided once for each PATH: it is one
platform's download, one student, or a folder or loose files for each student.
Whatever lies inside a student's folder or zip is theirs, under any name."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable
from dataclasses import replace
from pathlib import Path

from .. import ENGINES, InputError
from ..learner.folder import is_blank
from ..messages import say
from ..running.statements import imported
from . import download, platforms
from .marks import Register, Student
from .platforms import BLACKBOARD, CANVAS, Owner, Tag, on_blackboard, tags_of
from .work import HISTORY, NOT_WRITING, Entry

Folder = dict[str, list[Entry]]  # the entries under each name in it
ARCHIVE = re.compile(r"(?i)\.(rar|7z|tar|t?gz)$")
OWN_FOLDERS = {"src", "code", *ENGINES}  # a part of the work, and no student
MAX_WRAPPERS = 10  # folders around the class, one inside another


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
        home = shared_home(paths)
        for where, path in {path.resolve(): path for path in paths}.items():
            entries = download.read(path, path.as_posix() if paths[1:] else "")
            is_file = [entry.parts for entry in entries] == [[path.name]]
            places[home or (where.parent if is_file else where)] += entries
        for where, entries in places.items():
            self.add_path(where, entries)
        if paths and not self.found:
            raise InputError(say("grade.nobody", path=paths[0]))
        for each in self.found.values():
            if each.owner.platform == BLACKBOARD:
                receipts = [e.content for e in each.entries if not e.name]
                each.owner = on_blackboard(each.owner, receipts, self.known)
        doubt_halves(self.found.values(), self.known)
        return list(self.found.values())

    def of(self, owner: Owner, place: Path | None = None) -> Student:
        """`place` keeps apart two students who have one name and no id."""
        new = Student(owner, self.register.rubric)
        return self.found.setdefault((owner, place), new)

    def add_path(self, where: Path, entries: list[Entry]) -> None:
        folder, work = folder_of(entries)
        tags = tags_of(folder, work, self.known)
        own_tag = tags_of([where.name], [], self.known).get(where.name)
        if own_tag and len({tag.owner for tag in tags.values()}) < 2:
            self.add_upload(own_tag, entries)  # PATH is one student's upload
        elif name := self.only_student(where, entries, bool(tags)):
            self.of(Owner(name), where).entries += entries
        else:
            if not tags and len(work) == 1 and self.is_class(folder[work[0]]):
                self.register.note("inside", work)
                self.add_path(where / work[0], below(folder.pop(work[0])))
            for name, tag in tags.items():
                self.add_upload(tag, below(folder.pop(name)))
            self.add_class(where, folder, set(work))

    def only_student(
        self, where: Path, entries: list[Entry], has_tags: bool
    ) -> str | None:
        """The student's name, if this PATH is the work of only one."""
        title, work = without_zip(where.name), folder_of(entries)[1]
        if any(without_zip(name).casefold() in self.known for name in work):
            return None
        if title.casefold() in self.known:
            return title
        author = None if has_tags else only_author(entries, work)
        return None if author is None else author or title

    def is_class(self, entries: list[Entry]) -> bool:
        """Does this one child of a PATH hold several students?"""
        for _ in range(MAX_WRAPPERS):
            folder, work = folder_of(entries := below(entries))
            if tags := tags_of(folder, work, self.known):
                owner, *others = {tag.owner for tag in tags.values()}
                is_sure = owner.platform != CANVAS or owner.id in self.known
                return is_sure or bool(others)
            if len(work) != 1:
                return bool(work) and only_author(entries, work) is None
            entries = folder[work[0]]
        return False

    def add_upload(self, tag: Tag, entries: list[Entry]) -> None:
        first = [tag.file] if tag.file else []
        own = [replace(e, parts=first + e.parts, tag=tag) for e in entries]
        self.of(tag.owner).entries += own

    def add_class(self, where: Path, folder: Folder, work: set[str]) -> None:
        """Each folder or zip is a student's, and loose files go by name."""
        files = {n: own[0] for n, own in folder.items() if own[0].parts == [n]}
        answers = [files[n] for n in files if files[n].engine and n in work]
        # These students have no folder, so even a loose ann.pdf is their work.
        no_folder = self.known - {without_zip(n).casefold() for n in folder}
        work |= {n for n in files if files[n].author.casefold() in no_folder}
        # A loose helpers.py is no student of its own.
        work -= {f"{name}.py" for e in answers for name in imported(e.code)}
        students = set()
        for name, own in folder.items():
            author = author_of(own[0], answers) if name in files else ""
            if name in files and (author or name in work):
                author = author or own[0].author or without_zip(where.name)
                students.add(student := self.of(Owner(author), where))
                add_loose(own[0], student, answers)
            elif name in work:
                student = self.of(Owner(without_zip(name)), where / name)
                student.entries += below(own)
                students.add(student)
            else:
                self.register.note("not-used", [own[0].path])
        doubt_namesakes(students)


def shared_home(paths: list[Path]) -> Path | None:
    """If the PATHs are just one student's two answers, the folder of both."""
    files = [Entry([path.name]) for path in paths if path.is_file()]
    if len(paths) != 2 or {file.engine for file in files} != {*ENGINES}:
        return None
    first, second = (path.resolve().parents for path in paths)
    if platforms.tag_of(first[0].name):  # Moodle's folder names the owner
        return None
    return next((p for p in first if p in second), None)


def add_loose(file: Entry, student: Student, answers: list[Entry]) -> None:
    student.entries.append(file)
    name = student.owner.name
    engines = {answer.engine for answer in answers if answer.author == name}
    if file.engine and {*student.rubric.engines} - engines:
        student.doubt("loose")
    # Beside li_my_scalar.py, li_wei.rar may be all of a classmate's work.
    if engines and file.author != name:
        is_own_work = file.has_answers and not users_of(file, answers)
        if is_own_work or ARCHIVE.search(file.name):
            student.doubt("whose", path=file.path)


def doubt_halves(students: Iterable[Student], known: Container[str]) -> None:
    """part1/my_scalar.py and part2/my_vectorized.py may be one student's."""
    plain = [student for student in students if not student.owner.platform]
    unknown = [s for s in plain if s.owner.name.casefold() not in known]
    engines = [sorted({e.engine for e in s.entries} - {""}) for s in unknown]
    if sorted(filter(None, engines)) == [["scalar"], ["vectorized"]]:
        for student in unknown:
            student.doubt("halves")


def doubt_namesakes(students: set[Student]) -> None:
    """ann/ and ann.zip may be two versions of one student's work."""
    versions = defaultdict(set)
    for student in students:
        texts = frozenset(e.content for e in student.entries if e.engine)
        versions[student.owner.key].add(texts)
    for student in students:
        if len(versions[student.owner.key]) > 1:
            student.doubt("same-person", names=student.title)


def author_of(file: Entry, answers: list[Entry]) -> str:
    """A loose ann_fixed.rar is ann's, if there is an ann_my_scalar.py. So is a
    helpers.py that only her answers import."""
    if file.engine:
        return ""
    starts = [file.name[: m.start()] for m in re.finditer("[_. -]", file.name)]
    if named := {answer.author for answer in answers}.intersection(starts):
        return max(named, key=len)
    users = users_of(file, answers)
    return users.pop() if len(users) == 1 else ""


def users_of(file: Entry, answers: list[Entry]) -> set[str]:
    """The authors of the answers that import this file."""
    module = file.name.removesuffix(".py")
    return {each.author for each in answers if module in imported(each.code)}


def folder_of(entries: list[Entry]) -> tuple[Folder, list[str]]:
    """The folder, and the names in it that could each be a student's work."""
    folder: Folder = defaultdict(list)
    for entry in entries:
        if any(entry.parts[:1]):
            folder[entry.parts[0]].append(entry)
    return folder, [name for name, own in folder.items() if is_work(name, own)]


def below(entries: list[Entry]) -> list[Entry]:
    return [replace(entry, parts=entry.parts[1:]) for entry in entries]


def without_zip(name: str) -> str:
    return re.sub(r"(?i)\.zip$", "", name)


def is_work(name: str, entries: list[Entry]) -> bool:
    """Could this name in a class's folder be what a student handed in?"""
    first = entries[0]
    if first.parts == [name] and first.engine:  # it may be the starter
        return bool(first.author or not is_blank(first.code) or first.problem)
    if first.parts == [name]:
        is_code = name.lower().endswith((".py", ".ipynb"))
        is_archive = bool(ARCHIVE.search(name))
        return (is_code or is_archive) and not NOT_WRITING.search(name)
    inside = {"/".join(entry.parts[1:]) for entry in entries}
    is_marks = {"results.json", "grades.csv"} <= {e.name for e in entries}
    is_environment = name in ("venv", "env") or "pyvenv.cfg" in inside
    if is_marks or is_environment or name.startswith("."):
        return any(e.engine and not HISTORY.search(e.path) for e in entries)
    return True


def only_author(entries: list[Entry], work: list[str]) -> str | None:
    """If its answers are in no classmates' folders, and have at most one name
    in front, that name. It is "" for my_scalar.py, and None for a class."""
    answers = [e for e in entries if e.engine and not HISTORY.search(e.path)]
    authors = {answer.author for answer in answers}
    folders = {e.parts[0].lower() for e in answers if len(e.parts) > 1}
    if folders - OWN_FOLDERS or len(authors - {""}) > 1:
        return None
    # Beside ann_my_scalar.py, a folder or bo.py would be a classmate's.
    is_alone = "" in authors or len(work) == len(answers)
    return min(authors, default=None) if is_alone else None
