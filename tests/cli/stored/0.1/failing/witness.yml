- entry_type: violation_sequence
  metadata:
    format_version: "2.0"
    uuid: d5e9b40c-b386-4a79-a0f8-879107d534f5
    creation_time: "2026-12-26T09:04:56+00:00"
    producer:
      name: mc
      version: "0.1.0"
    task:
      input_files:
      - failing.c
      input_file_hashes:
        failing.c: 3965616b6ed2e8562a78234be348b1d6021e4e71a35734bd843cf2705f8b4429
      specification: |-
        CHECK( init(main()), LTL(G ! call(reach_error())) )
        CHECK( init(main()), LTL(G ! call(__VERIFIER_error())) )
        CHECK( init(main()), LTL(G assert) )
      data_model: LP64
      language: C
  content:
  - segment:
    - waypoint:
        type: function_return
        action: follow
        constraint:
          value: \result == 7
          format: acsl_expression
        location:
          file_name: failing.c
          line: 4
          column: 33
          function: main
  - segment:
    - waypoint:
        type: assumption
        action: follow
        constraint:
          value: x == 7
          format: c_expression
        location:
          file_name: failing.c
          line: 5
          column: 3
          function: main
  - segment:
    - waypoint:
        type: branching
        action: follow
        constraint:
          value: "true"
        location:
          file_name: failing.c
          line: 5
          column: 3
          function: main
  - segment:
    - waypoint:
        type: target
        action: follow
        location:
          file_name: failing.c
          line: 6
          column: 5
          function: main
