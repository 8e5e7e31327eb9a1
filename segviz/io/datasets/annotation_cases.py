"""The cases of a COCO file, or of a folder of annotation files, and their pictures."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from segviz.core.errors import InputError
from segviz.core.lazy import lazy
from segviz.core.notes import Note
from segviz.io import formats
from segviz.io.datasets.coco_results import note_other_reading, pair_with_coco, pair_with_names
from segviz.io.datasets.filenames import pair_names
from segviz.io.file import CLASS_LISTS, File, Folder, find_first_file
from segviz.io.formats import coco
from segviz.io.formats.annotation_kinds import (
    ANNOTATION_SUFFIXES,
    Kind,
    guess_kind,
    has_yolo_polygon,
    identify,
    is_blank,
    is_broken_json,
)
from segviz.io.read_errors import report_unreadable
from segviz.io.sources import FileSource, MaskSource, get_file

_PHOTOGRAPHS = (".jpg", ".jpeg")
_PICTURES = (*_PHOTOGRAPHS, ".png", ".bmp", ".tif", ".tiff")


@dataclass(frozen=True)
class CocoCases:
    file: File
    content: coco.CocoFile

    @classmethod
    def find(cls, source: MaskSource | None) -> "CocoCases | None":
        """Open a source if it is a whole COCO file."""
        file = get_file(source)
        if file is None or file.suffix != ".json" or file.member:
            return None
        if _identify_quietly(file) is not Kind.COCO:
            return None
        with report_unreadable(file.name, "a COCO file"):
            return cls(file, coco.open_file(file))

    @property
    def is_one_picture(self) -> bool:
        return len(self.content.images) == 1 and not self.content.is_results

    def list_files(self) -> dict[str, File]:
        return {case: self.select(case) for case in self.content.images}

    def find_pictures(self) -> dict[str, File]:
        """List each likely folder once, which is far quicker than looking for each picture."""
        pictures: dict[str, File] = {}
        for home in _list_coco_homes(self.file.path) if self.file.path else ():
            present = {entry.name for entry in home.glob("*")}
            for case, image in self.content.images.items() if present else ():
                if (name := _name_picture(image.file_name)) in present and case not in pictures:
                    pictures[case] = File.at(home / name)
        return pictures

    def select(self, case: str) -> File:
        """An upload is split, so that no task has to carry or parse the whole."""
        content = b"" if self.file.path else self.content.extract(case)
        return File(self.file.name, self.file.path, content, case)

    def pair_results(
        self, others: "CocoCases | list[str]"
    ) -> tuple[dict[str, str], tuple[Note, ...]]:
        """Give the image id of each of the other cases, whether or not it has detections."""
        if not isinstance(others, CocoCases):
            return pair_with_names(self.content, others, self.file.name), ()
        ids = pair_with_coco(self.content, others.content, self.file.name)
        return dict(ids), note_other_reading(self.content, others.content)


@dataclass(frozen=True)
class AnnotationFolder:
    """``pictures`` are those on which the ``files`` were drawn. Both are by case."""

    folder: Folder
    kind: Kind
    files: Mapping[str, File]
    pictures: Mapping[str, File]

    @classmethod
    def find(cls, folder: Folder) -> "AnnotationFolder | None":
        """Tell a folder of annotations from one of masks, which may hold text files too."""
        texts = [file for file in folder.files if file.suffix in ANNOTATION_SUFFIXES]
        kinds = {file: kind for file in texts if (kind := guess_kind(file))}
        others = [file for file in folder.files if file.suffix in formats.SUFFIXES]
        if not kinds:
            return None
        kind = Counter(kinds.values()).most_common(1)[0][0]
        own = [file for file in texts if kinds.get(file) is kind or _may_be_case(file, kind)]
        # labelme saves beside the pictures. Beside other annotations, a PNG may well be a mask.
        suffixes = _PICTURES if kind is Kind.LABELME else _PHOTOGRAPHS
        if any(file.suffix not in suffixes for file in others):
            return None
        if others and kind is Kind.YOLO and not any(map(has_yolo_polygon, own)):
            return None
        files = {file.stem: file for file in own}
        if len(files) < len(own):
            twice = Counter(file.stem for file in own).most_common(1)[0][0]
            raise InputError(f"{folder.name} has two annotation files for {twice}. Keep one.")
        if kind is Kind.YOLO and not others and folder.path:
            twin = _find_images_folder(folder.path)
            others = list(Folder.at(twin).files) if twin and twin.is_dir() else []
        pictures = {file.stem: file for file in others if file.suffix in _PICTURES}
        found = cls(folder, kind, files, pictures)
        return replace(found, files={x: found.select(x) for x in files})

    def select(self, case: str) -> File:
        """A picture without objects has no YOLO file, so its file may come and go."""
        name = f"{case}.txt"
        path = self.folder.path and self.folder.path / name
        file = self.files.get(case) or File(str(Path(self.folder.name) / name), path)
        if self.kind is not Kind.YOLO:
            return file
        return replace(file, may_be_absent=True, class_list=self._uploaded_class_list)

    @lazy
    def _uploaded_class_list(self) -> File | None:
        uploads = {Path(x.name).name: x for x in self.folder.files if x.path is None}
        return next((uploads[name] for name in CLASS_LISTS if name in uploads), None)


def select_image(source: MaskSource, case: str, other: MaskSource | None) -> MaskSource:
    """Take from a whole COCO file the image of one case, whose ``other`` mask may know its id."""
    cases = CocoCases.find(source)
    if cases is None or cases.is_one_picture:
        return source
    if cases.content.is_results:
        id = _find_id(cases, other)
        if id is None and len(cases.content.images) < 2:
            return source
        # One case cannot show that a name's number is an id, unless that id has detections.
        member = id or next(iter(pair_names([case], list(cases.content.images)).values()), "")
    else:
        member = cases.content.find_case(case)
    return FileSource(cases.select(member)) if member else source


def find_picture(source: MaskSource) -> MaskSource | None:
    """Find the picture of an annotation file, where its tool keeps it."""
    file = get_file(source)
    if not (file and file.path and file.suffix in (".json", ".txt")):
        return None
    found = find_first_file(*_list_picture_paths(file, file.path))
    return FileSource(found) if found else None


def _list_picture_paths(file: File, path: Path) -> Iterator[Path]:
    kind, folder = _identify_quietly(file), path.parent
    if kind is Kind.COCO:
        name = _name_picture(_find_coco_image(file)[1])
        yield from (home / name for home in _list_coco_homes(path) if name)
    elif kind in (Kind.LABELME, Kind.YOLO):
        twin = _find_images_folder(folder) if kind is Kind.YOLO else None
        for home in filter(None, (twin, folder)):
            for suffix in (*_PICTURES, *map(str.upper, _PICTURES)):
                yield home / f"{file.stem}{suffix}"


def _list_coco_homes(path: Path) -> list[Path]:
    """COCO keeps the pictures of annotations/instances_val2017.json in val2017."""
    folder, split = path.parent, path.stem.rpartition("_")[2]
    return [folder, folder / "images", folder.parent / "images", folder.parent / split]


def _name_picture(file_name: str) -> str:
    """Only the last part of a path counts, so a file cannot point anywhere on the disk."""
    name = file_name.replace("\\", "/").rpartition("/")[2]
    return name if name.lower().endswith(_PICTURES) else ""


def _find_images_folder(labels: Path) -> Path | None:
    """YOLO's pictures have the path of their labels, with the last "labels" as "images"."""
    for home in (labels, labels.parent):
        if home.name == "labels":
            return home.with_name("images") / labels.relative_to(home)
    return None


def _find_id(results: CocoCases, source: MaskSource | None) -> str | None:
    """Give the id that the results have for the image of another COCO file."""
    file = get_file(source)
    if file is None or _identify_quietly(file) is not Kind.COCO:
        return None
    if not (id := _find_coco_image(file)[0]):
        return None
    if (reference := coco.open_file(file)).is_results:
        return id
    case = reference.find_case(file.member) or next(iter(reference.images))
    try:
        return pair_with_coco(results.content, reference, results.file.name)[case]
    except InputError:  # as where the reference holds only some of the images
        return case if case in results.content.images else id


def _find_coco_image(file: File) -> tuple[str, str]:
    """Give its id and its file name. Scoring reports what is wrong with a file."""
    with suppress(InputError, OSError, RecursionError):
        if image := coco.open_file(file).find_image(file.member):
            return str(image.id), image.file_name
    return "", ""


def _identify_quietly(file: File) -> Kind | None:
    with suppress(InputError, OSError, RecursionError):
        return identify(file) if file.suffix in ANNOTATION_SUFFIXES else None
    return None


def _may_be_case(file: File, kind: Kind) -> bool:
    """A blank YOLO file is an empty mask. Damaged JSON must fail, rather than vanish."""
    if kind is Kind.YOLO:
        is_text = file.suffix == ".txt" and Path(file.name).name not in CLASS_LISTS
        return is_text and is_blank(file)
    if file.suffix != ".json":
        return False
    return is_blank(file) or is_broken_json(file)
