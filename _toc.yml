format: jb-book
root: book/index
parts:
  - caption: The setting
    chapters:
      - file: notebooks/problem.ipynb
      - file: notebooks/measurement_sets.ipynb
      - file: notebooks/proposition1.ipynb
  - caption: Spurious minima
    chapters:
      - file: notebooks/examples.ipynb
      - file: notebooks/theorem1.ipynb
  - caption: Gradient methods fail
    chapters:
      - file: notebooks/figure2.ipynb
