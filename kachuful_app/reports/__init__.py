"""Tournaments and sweeps as tables, CSV and plots. Importing this loads Matplotlib."""

from kachuful_app.reports.page import html_report
from kachuful_app.reports.run_curves import read_curves
from kachuful_app.reports.spreadsheets import cross_table_csv, ranking_csv
from kachuful_app.reports.sweep import sweep_csv, sweep_table
from kachuful_app.reports.sweep_picture import sweep_plot

__all__ = [
    "cross_table_csv",
    "html_report",
    "ranking_csv",
    "read_curves",
    "sweep_csv",
    "sweep_plot",
    "sweep_table",
]
