from .distances import measure_distances as measure_distances
from .distances import sum_by_distance as sum_by_distance
from .elements import find_elements as find_elements
from .thinning import thin as thin
