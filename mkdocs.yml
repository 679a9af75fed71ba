# The manual as a site: `mkdocs serve`. Its menu comes from docs/index.md.
site_name: simdm
site_description: Event-driven simulation of decision makers who change their minds
hooks: [docs/site_layout.py]
use_directory_urls: false
strict: true
validation:
  links: { anchors: warn, unrecognized_links: warn }
theme:
  name: readthedocs
  highlightjs: false  # It would come from another host.
  navigation_depth: 2
extra_css: [docs/site.css]
markdown_extensions:
  - pymdownx.highlight: { noclasses: true }
  - pymdownx.superfences
  - toc:
      permalink: true
      slugify: !!python/object/apply:pymdownx.slugs.slugify { kwds: { case: lower } }
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            heading_level: 3
            members_order: source
            separate_signature: true
            show_attribute_values: false
            show_bases: false
            show_labels: false
            show_if_no_docstring: true
            show_root_heading: true
            show_signature_annotations: true
            show_source: false
            merge_init_into_class: true
            filters: ["!^_"]
