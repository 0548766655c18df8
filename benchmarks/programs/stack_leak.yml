format_version: '2.0'
input_files: stack_leak.c
properties:
  - property_file: ../properties/valid-memsafety.prp
    expected_verdict: false
    subproperty: valid-memtrack
  - property_file: ../properties/valid-memcleanup.prp
    expected_verdict: false
options:
  language: C
  data_model: LP64
