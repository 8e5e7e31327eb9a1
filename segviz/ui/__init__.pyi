from .serving.launch import serve as serve
from .state.access import Launch as Launch
