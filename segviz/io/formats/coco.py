"""COCO's annotation files and results files. One file holds the objects of many images."""

import hashlib
import threading
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

import msgspec
import numpy as np

from segviz.core.drawing import ClassTable, Numbering
from segviz.core.errors import InputError
from segviz.core.lazy import lazy
from segviz.io.annotations import Annotation, Annotations, make_picture_grid
from segviz.io.file import File
from segviz.io.formats.coco_shapes import CocoPolygon, RunLengthMask
from segviz.io.formats.json_files import parse_json, read_json
from segviz.io.shapes import Shape, parse_points

_KIND = "COCO"
_NOTHING = msgspec.Raw(b"null")
_MOST_FILES = 32  # kept parsed; a case needs the references' and each model's at once
_PICTURES = (".jpg", ".jpeg", ".png", ".bmp", ".gif", ".tif", ".tiff", ".webp", ".ppm", ".pgm")


class _Image(msgspec.Struct, gc=False):
    id: int | str
    file_name: str = ""
    height: int | None = None
    width: int | None = None


class _Object(msgspec.Struct, gc=False):
    """The outline stays unparsed until its image is read."""

    image_id: int | str
    category_id: int
    segmentation: msgspec.Raw = _NOTHING
    iscrowd: bool | None = None
    score: float | None = None
    file_name: object = None  # which Ultralytics adds to its results


class _Category(msgspec.Struct):
    id: int
    name: str | int = ""
    supercategory: object = None


class _Dataset(msgspec.Struct):
    images: list[_Image]
    annotations: list[_Object] = []
    categories: list[_Category] = []


class _RunLengths(msgspec.Struct):
    counts: str | list[int]
    size: tuple[int, int]


_Segmentation: Any = _RunLengths | list[list[float] | float] | None
_Content: Any = _Dataset | list[_Object]


@dataclass(frozen=True, eq=False)
class CocoFile:
    """``images`` are by the name of their case, and ``objects`` by the id of their image.

    A file that ``is_results`` has neither images nor categories. Its cases are its image ids, and
    any other id is an image in which nothing was detected.
    """

    images: Mapping[str, _Image]
    objects: Mapping[str, Sequence[_Object]]
    classes: ClassTable
    is_results: bool
    _hashes: dict[str, str] = field(default_factory=dict)

    @classmethod
    def parse(cls, file: File) -> "CocoFile":
        content = read_json(file, _Content, _KIND)
        is_results = isinstance(content, list)
        listed = content if is_results else content.annotations
        if listed and all(each.segmentation in (_NOTHING, msgspec.Raw(b"[]")) for each in listed):
            raise InputError("holds boxes or keypoints, but no segmentation. Export it with masks.")
        objects = defaultdict(list)
        for each in listed:
            objects[str(each.image_id)].append(each)
        if is_results:
            images = {id: _Image(id) for id in objects}
            return cls(images, dict(objects), ClassTable(Numbering.COCO), is_results=True)
        _check_ids(content.images, objects)
        names = _name_classes(content)
        classes = ClassTable(Numbering.COCO, names)
        return cls(_name_cases(content.images), dict(objects), classes, is_results=False)

    @lazy
    def ids(self) -> dict[str, str]:
        """The id of each case's image."""
        return {case: str(image.id) for case, image in self.images.items()}

    @lazy
    def ids_by_picture(self) -> dict[str, str]:
        """The image id of each picture that a results file names, by its case."""
        names = {id: own[0].file_name for id, own in self.objects.items()}
        return {_drop_suffix(name): id for id, name in names.items() if isinstance(name, str)}

    @lazy
    def hash_of_classes(self) -> str:
        return _hash(sorted(self.classes.names.items()))

    def find_image(self, member: str) -> _Image | None:
        """Find an image by its case, its file name or its id. A lone image needs no name."""
        if not member:
            return next(iter(self.images.values())) if len(self.images) == 1 else None
        if self.is_results:
            return _Image(member)
        return self.images.get(self.find_case(member))

    def find_case(self, name: str) -> str:
        return name if name in self.images else self._aliases.get(name, "")

    def hash_image(self, image: _Image) -> str:
        """Hash what is drawn, and after a plus sign what its categories are called and numbered.

        Neither the other images, nor the other ids, nor the layout of the text change this.
        """
        if (id := str(image.id)) not in self._hashes:
            own = self.objects.get(id, ())
            used = dict.fromkeys(each.category_id for each in own)
            places = {category: place for place, category in enumerate(used)}
            objects = [
                (places[each.category_id], bool(each.iscrowd), each.score, _normalise_outline(each))
                for each in own
            ]
            parts = (image.height, image.width, objects), (list(used), self.hash_of_classes)
            self._hashes[id] = "+".join(map(_hash, parts))
        return self._hashes[id]

    def extract(self, member: str) -> bytes:
        """Write a file that holds only one image."""
        image = self.find_image(member)
        objects = list(self.objects.get(str(image.id), ())) if image else []
        if self.is_results or image is None:
            return msgspec.json.encode(objects)
        categories = [_Category(*each) for each in self.classes.names.items()]
        alone = msgspec.structs.replace(image, file_name=f"{member}{_PICTURES[0]}")
        return msgspec.json.encode(_Dataset([alone], objects, categories))

    @lazy
    def _aliases(self) -> dict[str, str]:
        by_name = {image.file_name: case for case, image in self.images.items()}
        return {id: case for case, id in self.ids.items()} | by_name


_parsed: dict[Path, tuple[object, CocoFile | InputError]] = {}
_parsing = threading.Lock()


def open_file(file: File) -> CocoFile:
    """Parse a file on disk once per process, and again when it has been written to."""
    if file.path is None:
        return CocoFile.parse(file)
    status = file.path.stat()
    stamp = status.st_size, status.st_mtime_ns, status.st_ctime_ns
    with _parsing:
        known, outcome = _parsed.pop(file.path, (None, None))
        if outcome is None or known != stamp:
            try:
                outcome = CocoFile.parse(file)
            except InputError as error:  # which every case is about to meet
                outcome = InputError(*error.message)
        _parsed[file.path] = stamp, outcome
        if len(_parsed) > _MOST_FILES:
            del _parsed[next(iter(_parsed))]
    if isinstance(outcome, InputError):
        raise InputError(*outcome.message)
    return outcome


def hash_member(file: File) -> str | None:
    """Hash one image, which may be gone."""
    coco = open_file(file)
    image = coco.find_image(file.member)
    return coco.hash_image(image) if image else None


def read(file: File) -> Annotations:
    coco = open_file(file)
    image = coco.find_image(file.member)
    if image is None and file.member:
        raise InputError("is not among the file's images. Give its file name or its id.")
    if image is None and coco.images:
        raise InputError(
            f"holds {len(coco.images):,} images. Score them as a cohort, or name one, as in "
            f"{file.name}:{next(iter(coco.images))}"
        )
    size = (image.height, image.width) if image else (None, None)
    objects, open_shapes = [], 0
    for each in coco.objects.get(str(image.id), ()) if image else ():
        if each.category_id < 0:
            raise InputError(f"has the category {each.category_id}, but ids may not be negative.")
        parts, skipped = _make_shapes(_parse_segmentation(each))
        open_shapes += skipped
        if parts:
            objects.append(Annotation(each.category_id, parts, each.score, bool(each.iscrowd)))
            if isinstance(parts[0], RunLengthMask) and not all(size):
                size = parts[0].size[0], parts[0].size[1]
    return Annotations(
        source=file.name,
        grid=make_picture_grid(*size),
        objects=objects,
        classes=coco.classes,
        open_shapes=open_shapes,
    )


def _parse_segmentation(each: _Object) -> Any:
    return parse_json(each.segmentation, _Segmentation, f"{_KIND} in a segmentation")


def _normalise_outline(each: _Object) -> object:
    try:
        return _parse_segmentation(each)
    except InputError:  # which reading the image reports
        return each.segmentation


def _make_shapes(segmentation: Any) -> tuple[tuple[Shape, ...], int]:
    """Give an object's parts, and count its polygons that have too few points."""
    if isinstance(segmentation, _RunLengths):
        return (RunLengthMask(segmentation.counts, segmentation.size),), 0
    if not segmentation:
        raise InputError("has an object with a box but no segmentation. Outline it, or remove it.")
    # Some tools leave out the outer list of an object with one polygon.
    polygons = segmentation if isinstance(segmentation[0], list) else [segmentation]
    if any(np.ndim(each) != 1 or len(each) % 2 for each in polygons):
        raise InputError("has a polygon whose numbers are not pairs of x and y. Export it again.")
    rings = [parse_points(np.reshape(each, (-1, 2))) for each in polygons]
    closed = tuple(CocoPolygon((ring,)) for ring in rings if len(ring) > 2)
    return closed, len(rings) - len(closed)


def _name_classes(content: _Dataset) -> dict[int, str]:
    """Roboflow lists a heading for the classes as category 0, though nothing is drawn in it.

    As a class, it would take in the first class of a model that counts from 0.
    """
    names = {each.id: str(each.name) for each in content.categories}
    is_heading = any(
        each.id and each.supercategory == names.get(0, 0) for each in content.categories
    )
    if is_heading and all(each.category_id for each in content.annotations):
        del names[0]
    return names


def _check_ids(images: Sequence[_Image], objects: Mapping[str, object]) -> None:
    ids = Counter(str(image.id) for image in images)
    if not ids:
        raise InputError("lists no images.")
    if len(ids) < len(images):
        raise InputError(f"gives two images the id {ids.most_common(1)[0][0]}. Renumber them.")
    if strays := objects.keys() - ids.keys():
        raise InputError(f"has annotations for the image id {min(strays)}, but no such image.")


def _name_cases(images: Sequence[_Image]) -> dict[str, _Image]:
    """A case is called as its image's file. Folders and then ids tell equal names apart."""
    paths = [_drop_suffix(image.file_name.replace("\\", "/")) or str(image.id) for image in images]
    stems = [path.rpartition("/")[2] for path in paths]
    counts = Counter(stems)
    names = [
        stem if counts[stem] == 1 else "_".join(PurePosixPath(path.lstrip("/")).parts)
        for stem, path in zip(stems, paths, strict=True)
    ]
    counts = Counter(names)
    return {
        name if counts[name] == 1 else f"{name}#{image.id}": image
        for name, image in zip(names, images, strict=True)
    }


def _drop_suffix(name: str) -> str:
    return name.rpartition(".")[0] if name.lower().endswith(_PICTURES) else name


def _hash(facts: object) -> str:
    return hashlib.sha256(msgspec.json.encode(facts)).hexdigest()
