title: Regression for Water Engineers
author: the contributors
copyright: "2027. Text and figures CC BY 4.0, code MIT"
only_build_toc_files: true
exclude_patterns: [_build, .venv, downloads, "**.ipynb_checkpoints"]

# The notebooks have already run, through papermill, when Jupyter Book sees them.
execute:
  execute_notebooks: "off"

parse:
  myst_enable_extensions: [colon_fence, deflist, dollarmath]

html:
  use_multitoc_numbering: false
  favicon: book/static/favicon.svg

latex:
  latex_engine: xelatex
  use_jupyterbook_latex: false
  latex_documents:
    targetname: book.tex

sphinx:
  config:
    # Jupyter Book's own list, less what calls other hosts or is not used.
    extensions:
      - jupyter_book
      - myst_nb
      - regression_utils.publish.cross_references
      - sphinx.ext.autodoc
      - sphinx.ext.napoleon
      - sphinx_book_theme
      - sphinx_comments
      - sphinx_copybutton
      - sphinx_design
      - sphinx_external_toc
    language: en
    myst_heading_anchors: 3
    # Numbers are part of the text, so that they are the same in JupyterLab.
    numfig: false
    mathjax_path: mathjax/tex-chtml.js
    # Centered, an equation would need room for its number on both sides.
    mathjax3_config: {chtml: {displayAlign: left}}
    html_scaled_image_link: false
    copybutton_exclude: ".gp, .go"  # The prompts and the results of an example.
    html_static_path: [book/static]
    html_css_files: [book.css]
    html_js_files: [book.js, search.js]
    html_copy_source: false
    html_theme_options:
      search_bar_text: Search this book
      home_page_in_toc: true
      navbar_persistent: []  # Or a bar with a second search box tops every page.
      use_download_button: false
      use_fullscreen_button: false
    autodoc_typehints: none
    # Set as parameters are, which also suits several names on one line.
    napoleon_custom_sections: [[Attributes, params_style]]
    autodoc_member_order: bysource
    strip_signature_backslash: true  # Or coef_ is shown as coef.
    latex_use_xindy: false
    latex_additional_files: [book/print.sty]
    latex_elements:
      papersize: a4paper
      extraclassoptions: openany
      figure_align: H
      fncychap: ""
      fontpkg: ""
      makeindex: ""
      printindex: ""
      preamble: \usepackage{print}
      sphinxsetup: >-
        hmargin=2.6cm, vmargin=2.6cm, TitleColor={rgb}{0,0.27,0.45},
        InnerLinkColor={rgb}{0,0.35,0.6}, OuterLinkColor={rgb}{0,0.35,0.6},
        verbatimwithframe=false, verbatimforcewraps=true
      fvset: \fvset{fontsize=\footnotesize}
    latex_domain_indices: false
