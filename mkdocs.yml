site_name: autotelic
site_description: A plugin framework for intrinsically motivated goal exploration
strict: true
use_directory_urls: false  # The built site can then be read from disk.

theme:
  name: material
  font: false  # Its fonts would come from the network.
  features: [navigation.sections, content.code.copy]

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: {permalink: true}

validation:
  anchors: warn
  unrecognized_links: warn

hooks: [docs/hooks/reference.py]
exclude_docs: hooks/
watch: [framework, plugins, envs]

nav:
  - Quick start: index.md
  - Concepts: concepts.md
  - Experiments:
      - Compose a config: config.md
      - Runs and their folders: runs.md
      - Testing and using groups: evaluation.md
      - Environments: environments.md
      - Worlds: worlds.md
      - Several goal spaces: groups.md
      - Compare methods: compare.md
      - The scorecard: scorecard.md
      - Clusters: clusters.md
  - Extend it:
      - Write a plugin: plugins.md
      - Your own robot: own-robot.md
  - Methods and figures:
      - The default method: frontier.md
      - Reaching: reaching.md
      - The papers: papers.md
      - Their results: results.md
      - Performance: performance.md
  - Reference:
      - Commands: reference/commands.md
      - Config keys: reference/config.md
      - Components: reference/components.md
      - Hooks and interfaces: reference/hooks.md
      - Conformance checks: reference/checks.md
      - Python: reference/python.md
