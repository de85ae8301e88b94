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
  - Jobs:
      - classify.md
      - collections.md
      - watch.md
      - copies.md
      - tables.md
      - networks.md
  - Reference:
      - formats.md
      - tables-and-labels.md
      - graph-files.md
      - pictures.md
      - commands.md
      - dask.md
      - api.md
      - migrating.md
  - The papers:
      - tree-kernels.md
      - somsd.md
      - matrices.md
  - How it works:
      - method.md
      - architecture.md
      - benchmarks.md
