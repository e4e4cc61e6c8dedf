"""What the notebooks and the build agree on."""

#: The key, in a notebook's or an output's metadata, of what the build needs.
METADATA_KEY = "regression_book"

#: How the Markdown output that follows a figure begins. The site numbers it.
CAPTION_START = "**Figure.** "

#: The tag of a cell that writes prose: only its output is shown.
PROSE_TAG = "prose"

#: The tag of a cell that draws: its code is folded on the site, and left out of print.
PLOT_TAG = "plot"

#: How the fourth-level headings begin that open a fold. It runs to the next heading.
FOLD_KINDS = ("Solution", "Going deeper", "In the handbook")

#: The first line of a Markdown cell that ends a fold before the next heading.
FOLD_END = "---"
