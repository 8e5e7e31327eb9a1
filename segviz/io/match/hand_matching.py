"""Pairing structures by hand, and the options that say the same."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from segviz.core.label_names import make_structure_key, strip_repeat
from segviz.core.roster import Roster
from segviz.io.alias_table import Alias, Aliases, apply_aliases
from segviz.io.label_options import ALL, SHARED, format_names, list_chosen_names
from segviz.io.options import ReadOptions

LIST = "list"
"""The scope under which the ticked structures count."""


@dataclass
class Match:
    """One structure of the references: their ``names`` for it, and the predictions' ``partners``.

    ``rows`` are the pairs of files that have it.
    """

    title: str
    names: list[str]
    rows: set[int]
    partners: list[str]
    is_ticked: bool = False


@dataclass
class HandMatching:
    """Starts from what the names and the ``aliases`` pair. ``predicted`` has each name's rows."""

    roster: Roster
    aliases: Aliases
    scope: str
    matches: list[Match] = field(default_factory=list)
    predicted: dict[str, set[int]] = field(default_factory=dict)

    @classmethod
    def of(cls, roster: Roster, options: ReadOptions) -> "HandMatching":
        chosen = set(map(make_structure_key, list_chosen_names(options.parse_labels())))
        matching = cls(roster, options.aliases, options.get_scope() or (LIST if chosen else SHARED))
        by_key: dict[str, Match] = {}
        for each in roster:
            if each.role == "reference":
                title = each.title
                if title != strip_repeat(title):  # in brackets, it would still match its twin
                    title = title.replace("[", "(").replace("]", ")")
                match = by_key.setdefault(each.key, Match(title, [], set(), []))
                match.names += [] if each.name in match.names else [each.name]
                match.rows.add(each.row)
                match.is_ticked |= each.key in chosen
        for each in roster:
            if each.role == "prediction":
                matching.predicted.setdefault(each.name, set()).add(each.row)
                if each.key in by_key and each.name not in by_key[each.key].partners:
                    by_key[each.key].partners.append(each.name)
        matching.matches = sorted(
            by_key.values(), key=lambda x: (not x.partners, x.title.casefold())
        )
        return matching

    @property
    def row_count(self) -> int:
        return len({each.row for each in self.roster})

    def is_scored(self, match: Match) -> bool:
        if self.scope == LIST:
            return any(each.is_ticked for each in self._list_fellows(match))
        return self.scope == ALL or bool(match.partners)

    def count_scored(self) -> int:
        spurious = len(self.list_unpaired()) if self.scope == ALL else 0
        return len(self._list_scored_titles()) + spurious

    def list_unpaired(self) -> list[str]:
        paired = {name for match in self.matches for name in match.partners}
        return sorted(self.predicted.keys() - paired, key=str.casefold)

    def set_scope(self, scope: str) -> None:
        """A list starts from what was scored until now."""
        ticks = list(map(self.is_scored, self.matches))
        for match, is_ticked in zip(self.matches, ticks, strict=True):
            match.is_ticked = is_ticked
        self.scope = scope

    def tick(self, match: Match, is_ticked: bool) -> None:
        self.set_scope(LIST)
        for each in self._list_fellows(match):
            each.is_ticked = is_ticked

    def set_partners(self, match: Match, names: Sequence[str]) -> None:
        """Two structures of one file are never joined, so a new partner displaces such a one."""
        for new in [name for name in names if name not in match.partners]:
            rows = self.predicted[new]
            names = [x for x in names if x == new or rows.isdisjoint(self.predicted[x])]
            match.is_ticked = True
            for other in self.matches:
                if new in other.partners and other.rows & match.rows:
                    other.partners.remove(new)
        match.partners = list(names)

    def format_labels(self) -> str:
        """Give the value of the ``labels`` option."""
        return format_names(self._list_scored_titles()) if self.scope == LIST else self.scope

    def list_aliases(self) -> Aliases:
        """Add to the aliases what it takes to pair the names in this way, and no more."""
        table = {(each.alias, each.side): each.name for each in self.aliases}
        wanted, twins = self._list_wanted_titles(), self._find_twins()
        files: dict[tuple[str, int], list[str]] = defaultdict(list)
        for each in self.roster:
            files[each.role, each.row].append(each.name)

        def find_wrong(aliases: Aliases) -> Iterator[tuple[str, str]]:
            for role, names in dict.fromkeys((x, tuple(y)) for (x, _), y in files.items()):
                for at, title in apply_aliases(dict(enumerate(names)), aliases, role).items():
                    goal = wanted[names[at], role]
                    is_alike = make_structure_key(title) == make_structure_key(goal)
                    if title != goal and (goal in twins or not is_alike):
                        yield names[at], role

        # An alias also renames its other spellings, which may then need one of their own.
        while True:
            aliases = tuple(sorted(Alias(old, new, side) for (old, side), new in table.items()))
            added = {x: wanted[x] for x in find_wrong(aliases) if table.get(x) != wanted[x]}
            if not added:
                return aliases
            table |= added

    def _list_fellows(self, match: Match) -> list[Match]:
        """References that name one organ in different ways are joined by their common partner."""
        partners = set(match.partners)
        return [x for x in self.matches if x is match or not partners.isdisjoint(x.partners)]

    def _get_title(self, match: Match) -> str:
        return self._list_fellows(match)[0].title if match.partners else match.title

    def _list_scored_titles(self) -> list[str]:
        return list(dict.fromkeys(self._get_title(x) for x in self.matches if self.is_scored(x)))

    def _find_twins(self) -> Collection[str]:
        """Find the titles that only their exact spelling tells from another."""
        titles = set(map(self._get_title, self.matches))
        uses = Counter(map(make_structure_key, titles))
        return {title for title in titles if uses[make_structure_key(title)] > 1}

    def _list_wanted_titles(self) -> Mapping[tuple[str, str], str]:
        wanted: dict[tuple[str, str], str] = {}
        for match in self.matches:
            title = self._get_title(match)
            wanted |= {(name, "reference"): title for name in match.names}
            wanted |= {(name, "prediction"): title for name in match.partners}
        taken = set(map(make_structure_key, wanted.values()))
        for each in self.roster:
            titles = each.title, each.name, f"{each.name} (unpaired)"
            free = (title for title in titles if make_structure_key(title) not in taken)
            wanted.setdefault((each.name, each.role), next(free, titles[-1]))
        return wanted
