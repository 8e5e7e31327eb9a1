"""Results for other people: one HTML file, and a paper's table, figures and methods."""

from segviz.report.figure_files import figures
from segviz.report.latex_table import latex
from segviz.report.methods_text import methods
from segviz.report.page import html
from segviz.report.paper import csv, markdown

__all__ = ["csv", "figures", "html", "latex", "markdown", "methods"]
