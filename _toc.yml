# The pages of the course. Remove a line to leave a chapter out; chapters are numbered as listed.
format: jb-book
root: chapters/index
parts:
  - caption: Try it
    chapters:
      - file: chapters/playground
  - caption: "Part I: The proof"
    numbered: 2
    chapters:
      - file: chapters/01-setting
      - file: chapters/02-theorem
      - file: chapters/03-taylor
      - file: chapters/04-lan
      - file: chapters/05-delta
      - file: chapters/06-limit
      - file: chapters/07-credible
  - caption: "Part II: Beyond the proof"
    numbered: 2
    chapters:
      - file: chapters/08-rates
      - file: chapters/09-coverage
      - file: chapters/10-failures
      - file: chapters/11-misspecification
      - file: chapters/12-two-parameters
      - file: chapters/13-your-data
      - file: chapters/14-uses
  - caption: Appendix
    numbered: 2
    chapters:
      - file: chapters/proof
      - file: chapters/toolbox
  - caption: For the exam
    chapters:
      - file: chapters/summary
      - file: chapters/exams
  - caption: Reference
    chapters:
      - file: chapters/notation
      - file: chapters/glossary
      - file: chapters/bibliography
      - file: chapters/api
