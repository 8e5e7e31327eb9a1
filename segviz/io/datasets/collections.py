"""Many masks at once: a folder, a COCO file, a dict or a list, and how two of those pair up."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from itertools import product
from pathlib import Path

from segviz.core.errors import InputError
from segviz.core.notes import Note
from segviz.io.datasets.annotation_cases import AnnotationFolder, CocoCases
from segviz.io.datasets.filenames import note_dropped_tags, pair_names
from segviz.io.datasets.folders import holds_cases, list_folder_cases, list_folder_companions
from segviz.io.file import File, Folder
from segviz.io.formats.annotation_kinds import Kind
from segviz.io.options import ReadOptions
from segviz.io.sources import (
    FileSource,
    MaskLike,
    MaskSource,
    get_folder,
    make_optional_source,
    make_source,
)


class _Form(Enum):
    FOLDER = auto()
    DICT = auto()
    LIST = auto()


@dataclass(frozen=True)
class Collection:
    """Sources by the name of their case. ``None`` in a dict or a list is a missing mask.

    Annotations may know their ``pictures``. ``coco`` or ``yolo`` is where they came from.
    """

    name: str
    form: _Form
    sources: Mapping[str, MaskSource | None]
    pictures: Mapping[str, MaskSource] = field(default_factory=dict)
    coco: CocoCases | None = None
    yolo: AnnotationFolder | None = None

    @classmethod
    def of(cls, given: MaskLike, what: str, options: ReadOptions) -> "Collection":
        """``what`` is the kind of source, such as ``reference``, for messages."""
        if isinstance(given, Mapping):
            return cls._of_dict(given, what)
        if isinstance(given, list | tuple):
            return cls._of_list(given, what)
        source = make_source(given, f"the {what}")
        if folder := get_folder(source):
            if annotated := AnnotationFolder.find(folder):
                return cls._of_annotations(annotated)
            return cls._of_files(folder, list_folder_cases(folder, options))
        if coco := CocoCases.find(source):
            return cls._of_coco(coco)
        if source.path and not source.path.exists():
            raise InputError(f"{source.name} does not exist. Check the path.")
        if isinstance(source, FileSource):
            raise InputError(f"{source.name} is not a folder. Give folders only, or files only.")
        raise InputError(f"The {what} is one array. Give a list or a dict with one mask per case.")

    @classmethod
    def of_names(cls, cases: Sequence[str]) -> "Collection":
        return cls("the manifest", _Form.DICT, dict.fromkeys(cases))

    @classmethod
    def _of_coco(cls, coco: CocoCases) -> "Collection":
        pictures = {case: FileSource(file) for case, file in coco.find_pictures().items()}
        return replace(cls._of_files(coco.file, coco.list_files()), pictures=pictures, coco=coco)

    @classmethod
    def _of_annotations(cls, found: AnnotationFolder) -> "Collection":
        first, *others = map(FileSource, found.files.values())
        if not others and (coco := CocoCases.find(first)):
            own = cls._of_coco(coco)
        else:
            own = cls._of_files(found.folder, found.files)
        pictures: dict[str, MaskSource] = {
            case: FileSource(file) for case, file in found.pictures.items()
        }
        pictures.update(own.pictures)
        own = replace(own, pictures=pictures, yolo=found if found.kind is Kind.YOLO else None)
        return own.add_empty(pictures)

    @classmethod
    def _of_files(cls, folder: File | Folder, files: Mapping[str, File | Folder]) -> "Collection":
        sources = {case: FileSource(file) for case, file in files.items()}
        return cls(folder.name, _Form.FOLDER, sources)

    @classmethod
    def _of_dict(cls, given: Mapping[object, MaskLike], what: str) -> "Collection":
        sources = {
            str(case): make_optional_source(mask, f"the {what} of case {case}")
            for case, mask in given.items()
        }
        if not sources or len(sources) < len(given):
            raise InputError(f"The dict of {what}s needs at least one case, and no name twice.")
        return cls(f"the {what}s", _Form.DICT, sources)

    @classmethod
    def _of_list(cls, given: Sequence[MaskLike], what: str) -> "Collection":
        if not given:
            raise InputError(f"The list of {what}s is empty.")
        sources = cls._of_dict(dict(enumerate(given)), what).sources
        listed = cls(f"the {what}s", _Form.LIST, sources)
        for cases in listed._list_namings():
            if len(cases) == len(sources):
                return replace(listed, sources={name: sources[cases[name]] for name in cases})
        return listed

    def add_empty(self, cases: Iterable[str]) -> "Collection":
        """A picture without a YOLO file, or without a detection in COCO's results, is empty."""
        select = self.yolo.select if self.yolo else self.results.select if self.results else None
        added = {x: FileSource(select(x)) for x in cases if select and x not in self.sources}
        return replace(self, sources={**self.sources, **added}) if added else self

    @property
    def results(self) -> CocoCases | None:
        return self.coco if self.coco and self.coco.content.is_results else None

    def pair_with(self, other: "Collection", role: str) -> tuple[dict[str, str], tuple[Note, ...]]:
        """For each of our cases that has one, find its partner among the other's, with notes."""
        if _Form.LIST in (self.form, other.form):
            return self._pair_by_position(other), ()
        if other.results:
            return other.results.pair_results(self.coco or list(self.sources))
        if self.results and other.coco:
            ids = other.coco.content.ids
            return {ids[case]: case for case in ids if ids[case] in self.sources}, ()
        if self.form is other.form is _Form.DICT:
            return {case: case for case in self.sources if case in other.sources}, ()
        return self._pair_by_name(other, role)

    def _pair_by_name(
        self, other: "Collection", role: str
    ) -> tuple[dict[str, str], tuple[Note, ...]]:
        partners = pair_names(list(self.sources), list(other.sources), are_images=role == "image")
        return partners, note_dropped_tags(partners, role)

    def _pair_by_position(self, other: "Collection") -> dict[str, str]:
        if self.form is not other.form:
            raise InputError(
                f"A list pairs by position, and only with another list. Give {self.name} and "
                f"{other.name} both as lists, or both by the name of the case."
            )
        if len(self.sources) != len(other.sources):
            raise InputError(
                f"Lists pair by position, but {self.name} number {len(self.sources)} and "
                f"{other.name} {len(other.sources)}. Put None where a mask is missing, or "
                "use dicts."
            )
        partners = dict(zip(self.sources, other.sources, strict=True))
        # Lists of paths often come from a glob, which is in no order.
        for ours, theirs in product(self._list_namings(), other._list_namings()):
            try:
                by_name = pair_names(list(ours), list(theirs))
            except InputError:  # ambiguous names say nothing against the order
                continue
            for name, partner in by_name.items():
                if partners[ours[name]] != theirs[partner]:
                    raise InputError(
                        f"The reference {name} and its partner {partner} have different places in "
                        "their lists. Sort both lists, or give dicts by case."
                    )
            if by_name:
                break
        return partners

    def _list_namings(self) -> Iterator[dict[str, str]]:
        """Key the cases by their files' names, and then by their folders', where those differ."""
        files = {case: source for case, source in self.sources.items() if source and source.stem}
        for cases in (
            {source.stem: case for case, source in files.items()},
            {Path(source.name).parent.name: case for case, source in files.items()},
        ):
            if len(cases) == len(files) and "" not in cases:
                yield cases

    def pair_companions(
        self, given: MaskLike | None, what: str, options: ReadOptions
    ) -> tuple[Mapping[str, MaskSource | None], tuple[Note, ...]]:
        """Find each case's image or region of interest: its own, or one for all."""
        if given is None:
            return {}, ()
        if isinstance(given, Mapping) or is_list_of_masks(given):
            companions = Collection.of(given, what, options)
            partners, notes = self.pair_with(companions, what)
        elif folder := get_folder(source := make_source(given, f"the {what}")):
            companions = Collection._of_files(folder, list_folder_companions(folder, what))
            partners, notes = self._pair_by_name(companions, what)
        else:
            return dict.fromkeys(self.sources, source), ()
        return {case: companions.sources[name] for case, name in partners.items()}, notes


def is_path(given: object) -> bool:
    return isinstance(given, str | os.PathLike)


def is_list_of_masks(given: object) -> bool:
    """Lists within a list are the rows of one array."""
    return isinstance(given, list | tuple) and not any(isinstance(x, list | tuple) for x in given)


def has_cases(given: MaskLike, options: ReadOptions) -> bool:
    """Tell whether this is a folder of cases, or a COCO file that is not just one picture."""
    if not (is_path(given) or isinstance(given, File | Folder)):
        return False
    source = make_source(given, "the folder")
    if folder := get_folder(source):
        return holds_cases(folder, options)
    coco = CocoCases.find(source)
    return coco is not None and not coco.is_one_picture


def name_paths(paths: Sequence[str]) -> dict[str, str]:
    """Key paths by the shortest kind of name that tells them apart."""
    stems = [make_source(path, path).stem for path in paths]
    folders = [Path(path).absolute().parent.name for path in paths]
    for names in (stems, folders, paths):
        if len(set(names)) == len(paths):
            return dict(zip(names, paths, strict=True))
    raise InputError("The same prediction was given twice.")
