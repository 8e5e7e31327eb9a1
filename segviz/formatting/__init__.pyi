from .tables import format_cells as format_cells
from .tables import join_csv as join_csv
from .tables import make_table as make_table
from .tables import make_typed_table as make_typed_table
from .tables import to_csv as to_csv
from .tables import to_json as to_json
