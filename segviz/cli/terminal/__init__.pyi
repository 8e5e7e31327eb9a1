from .layout import show_progress as show_progress
from .layout import show_table as show_table
from .layout import show_text as show_text
from .lines import say as say
