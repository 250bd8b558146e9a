# mkdocs serve -f .mkdocs.yml
site_name: blindpanel
site_dir: build/site
strict: true

theme:
  name: readthedocs
  highlightjs: false  # It would be fetched from another site.

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

markdown_extensions:
  - toc:
      permalink: true

nav:
  - Start: index.md
  - Tutorials:
      - tutorial-compare.md
      - tutorial-judges.md
      - tutorial-blinding.md
  - Set up a study:
      - study.md
      - inputs.md
      - criteria.md
      - pairs.md
      - providers.md
      - power.md
  - Run it:
      - long-runs.md
      - simulator.md
  - Read the results:
      - report.md
      - viewer.md
      - compare.md
      - log.md
      - export.md
  - Test the judges:
      - people.md
      - judges.md
      - importing.md
      - audit.md
  - Blind:
      - blinding.md
      - cues.md
  - Look something up:
      - commands.md
      - python.md
      - glossary.md
      - upgrading.md
  - Check the method:
      - statistics.md
      - verdicts.md
      - measurements.md
      - architecture.md
