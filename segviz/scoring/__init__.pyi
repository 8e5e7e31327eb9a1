from .confusion import tabulate_confusion as tabulate_confusion
