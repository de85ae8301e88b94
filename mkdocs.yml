site_name: pysom
theme: readthedocs
exclude_docs: conftest.py
validation:
  anchors: warn
  omitted_files: warn
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            docstring_style: numpy
            docstring_options: { warn_unknown_params: false, warnings: false }
            heading_level: 3
            merge_init_into_class: true
            show_bases: false
            show_root_full_path: false
            show_root_heading: true
            show_source: false
nav:
  - index.md
  - install.md
  - walk-throughs.md
  - commands.md
  - Methods:
      - classifier.md
      - tree-kernels.md
      - somsd.md
      - tree-som.md
      - maps.md
      - graphs.md
  - pictures.md
  - Files:
      - formats.md
      - tables-and-labels.md
      - graph-files.md
  - dask.md
  - migrating.md
  - benchmarks.md
  - api.md
  - architecture.md
