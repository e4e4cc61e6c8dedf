"""The study's report: one module for each section, and the folder that it writes."""

from regression_utils.plant.report.summary import summary_html, summary_lines
from regression_utils.plant.report.writing import (
    study_and_report,
    write_example,
    write_report,
)

__all__ = [
    "study_and_report",
    "summary_html",
    "summary_lines",
    "write_example",
    "write_report",
]
