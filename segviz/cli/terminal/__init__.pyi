from .layout import show_progress as show_progress
from .layout import show_table as show_table
from .lines import say as say
