"""Whether 3D measuring can begin at once, or would wait seconds for the compiler.

Each question is put to the kernel that its work compiles last.
"""

from importlib import import_module
from pathlib import Path


def can_measure_surfaces() -> bool:
    return _is_compiled("distances", "_search")


def can_thin() -> bool:
    return _is_compiled("thinning", "_delete_spurs")


def _is_compiled(module_name: str, name: str) -> bool:
    """Numba's own answer would wait for any thread that is compiling, so this looks at files."""
    module = import_module(f"{__package__}.{module_name}")
    kernel = getattr(module, name)
    if getattr(kernel, "signatures", True):  # a plain function, under NUMBA_DISABLE_JIT
        return True
    if kernel.stats.cache_path is None:
        return False
    installed = Path(str(module.__file__)).stat().st_mtime
    indexes = Path(kernel.stats.cache_path).glob(f"{module_name}.{name}-*.nbi")
    return any(index.stat().st_mtime >= installed for index in indexes)
