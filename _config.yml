# docs/adapting.md explains these settings. _toc.yml chooses the chapters.
title: "The Bernstein–von Mises theorem"
author: ""

course:
  languages: [en, nl]  # the first is the site's root
  solutions: all       # or the chapters whose solutions are out: [1, 2], or []
  assignments: all     # or those that are out: [1-information], or []
  run_in_browser: true # false leaves out JupyterLite and its buttons
  translations:        # of the title and the parts; a text not listed here stays as it is
    nl:
      "The Bernstein–von Mises theorem": "De stelling van Bernstein–von Mises"
      "Try it": "Probeer het zelf"
      "Part I: The proof": "Deel I: Het bewijs"
      "Part II: Beyond the proof": "Deel II: Voorbij het bewijs"
      "For the exam": "Voor het tentamen"
      "Appendix": "Bijlage"
      "Reference": "Naslag"

# The public repository's address on GitHub, such as https://github.com/OWNER/NAME.
# It turns on the source and Binder buttons.
repository:
  url: ""
  branch: main

# The rest is the same for every course.
copyright: ""
only_build_toc_files: true

execute:
  execute_notebooks: inline  # always fresh, and lets {eval} put computed numbers in the prose
  eval_regex: "(?s).+"
  timeout: 120
  show_tb: true
  stderr_output: warn

parse:
  myst_enable_extensions: [colon_fence, dollarmath]

bibtex_bibfiles: [references.bib]

latex:
  latex_engine: xelatex
  use_jupyterbook_latex: false

sphinx:
  recursive_update: true
  extra_extensions:
    - sphinx_proof
    - sphinx_exercise
    - sphinx-mathjax-offline
  local_extensions:
    booktools.extension: .
  config:
    include_patterns: ["chapters/*.md"]
    nitpicky: true
    bibtex_reference_style: round
    bibtex_default_style: book
    autodoc_typehints: none
    autodoc_member_order: bysource
    nb_ipywidgets_js: {}
    nb_merge_streams: true
    nb_mime_priority_overrides: [[html, text/html, 5]]
    toc_object_entries_show_parents: hide
    html_show_copyright: false
    html_copy_source: false
    html_use_index: false
    html_domain_indices: false
    html_context:
      default_mode: auto
    html_theme_options:
      navbar_persistent: []
      use_download_button: false
      footer_content_items: [author]
    latex_domain_indices: false
    # One counter for all statements, so that a number says where to look.
    prf_realtyp_to_countertyp:
      assumption: theorem
      corollary: theorem
      definition: theorem
      example: theorem
      lemma: theorem
      proposition: theorem
      remark: theorem
