from .error_maps import require_empty_folder as require_empty_folder
from .error_maps import save_error_maps as save_error_maps
