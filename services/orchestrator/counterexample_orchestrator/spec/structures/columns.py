"""What holds down the columns of a list of rows, and across all its cells."""

from collections.abc import Sequence
from itertools import count
from operator import itemgetter

from counterexample_orchestrator.spec import domains
from counterexample_orchestrator.spec.domains import Domain
from counterexample_orchestrator.spec.structures.structure import Structure, like
from counterexample_orchestrator.spec.values import Value, hashable

Rows = Sequence[Value]


def is_distinct_by(rows: Rows, *columns: int) -> bool:
    return domains.is_distinct(list(map(itemgetter(*columns), rows)))


def is_sorted_by(rows: Rows, column: int) -> bool:
    return domains.is_sorted([row[column] for row in rows])


def has_distinct_cells(rows: Rows) -> bool:
    return domains.is_distinct([cell for row in rows for cell in row])


def has_sorted_columns(rows: Rows) -> bool:
    return all(map(domains.is_sorted, zip(*rows, strict=False)))


def _without_repeats(_: Domain, rows: Rows, *columns: int) -> list[Value]:
    key = itemgetter(*columns)
    return list({hashable(key(row)): row for row in rows}.values())


def _sorted_by(_: Domain, rows: Rows, column: int) -> list[Value]:
    return sorted(rows, key=itemgetter(column))


def _with_distinct_cells(_: Domain, rows: Rows) -> list[Value]:
    """A repeat gives way to the lowest number that is free."""
    present: set[int] = {cell for row in rows for cell in row}
    spares = (number for number in count(min(present)) if number not in present)
    unused = set(present)

    def distinct(cell: int) -> int:
        if cell not in unused:
            return next(spares)
        unused.remove(cell)
        return cell

    return [like(row, map(distinct, row)) for row in rows]


def _with_sorted_columns(_: Domain, rows: Rows) -> list[Value]:
    """Rows that were sorted stay so."""
    return [like(rows[0], row) for row in zip(*map(sorted, zip(*rows, strict=False)), strict=False)]


STRUCTURES = (
    Structure(is_distinct_by, "is_distinct_by(rows, column, ...): no two rows agree in all of those", _without_repeats),
    Structure(is_sorted_by, "is_sorted_by(rows, column): that column never decreases", _sorted_by),
    Structure(has_distinct_cells, "has_distinct_cells(rows): no value is in two cells", _with_distinct_cells),
    Structure(has_sorted_columns, "has_sorted_columns(rows): no column decreases", _with_sorted_columns),
)
