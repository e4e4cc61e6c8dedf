"""The study's report: one module for each section, and the folder that it writes."""
