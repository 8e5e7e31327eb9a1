"""Results for other people: one HTML file, the paper's table, and a methods paragraph."""

from segviz.report.methods_text import methods
from segviz.report.page import html
from segviz.report.paper import csv, latex, markdown

__all__ = ["csv", "html", "latex", "markdown", "methods"]
