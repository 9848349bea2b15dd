"""A tournament as a page with plots. Importing this loads Matplotlib."""

from kachuful_app.reports.page import html_report
from kachuful_app.reports.run_curves import read_curves

__all__ = ["html_report", "read_curves"]
