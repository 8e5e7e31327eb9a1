# `mkdocs serve` shows the manual, and `mkdocs build --strict` writes it to site/.
site_name: segviz
site_description: See why a segmentation scores what it does.
exclude_docs: /make/
hooks: [docs/make/api_pages.py]
extra_css: [site.css]

theme:
  name: material
  font: false  # the theme's fonts would come from another host
  features: [content.code.copy, navigation.footer, navigation.sections, search.highlight]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      toggle: {icon: material/weather-night, name: Switch to the dark theme}
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      toggle: {icon: material/weather-sunny, name: Switch to the light theme}

# With --strict, each of these warnings fails the build.
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

markdown_extensions:
  - pymdownx.highlight: {pygments_lang_class: true}
  - pymdownx.superfences
  - toc: {permalink: true, toc_depth: 4}

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            docstring_style: numpy
            # The reading options arrive through **options.
            docstring_options: {warn_unknown_params: false, warn_missing_types: false}
            docstring_section_style: list
            extensions: [docs/make/api_pages.py]
            filters: ["!^_"]
            heading_level: 3
            inherited_members: true
            separate_signature: true
            show_bases: false
            show_labels: false
            show_root_full_path: false
            show_root_heading: true
            show_source: false

nav:
  - Start:
      - Home: index.md
      - install.md
      - Tutorial: tutorial.md
      - choosing-tau.md
      - glossary.md
  - Recipes:
      - recipes/nnunet.md
      - recipes/training-loop.md
      - recipes/radiotherapy.md
      - recipes/cells.md
      - recipes/street-scenes.md
      - recipes/airways.md
      - recipes/class.md
      - recipes/remote-server.md
  - Using segviz:
      - app.md
      - usage.md
      - review.md
      - compare.md
      - observers.md
      - limits.md
      - publish.md
      - error-maps.md
      - runs.md
      - training.md
      - notebooks.md
      - servers.md
      - learn.md
  - Inputs:
      - inputs.md
      - values.md
      - axes.md
      - protocols.md
      - contours.md
      - Structures: structures.md
      - annotations.md
      - components.md
      - messages.md
  - Scores:
      - metrics.md
      - boundaries.md
      - trees.md
      - Objects: objects.md
      - maps.md
      - calibration.md
      - diagnosis.md
      - losses.md
      - metric-pictures.md
      - custom-metrics.md
  - API reference:
      - api/functions.md
      - api/results.md
      - api/metric-classes.md
      - api/modules.md
  - The project:
      - cite.md
      - performance.md
      - architecture.md
      - extending.md
