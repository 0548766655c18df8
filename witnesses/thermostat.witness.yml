- entry_type: violation_sequence
  metadata:
    format_version: "2.0"
    uuid: 0bbd4803-b2f2-4a1f-b1b2-1ca6f9bf2a74
    creation_time: "2026-12-26T05:02:52+00:00"
    producer:
      name: mc
      version: "0.1.0"
    task:
      input_files:
      - thermostat.c
      input_file_hashes:
        thermostat.c: 5353305e86522fbdc2a735f874a39f5f6a5841e09db454843e01eed650e0367c
      specification: |-
        CHECK( init(main()), LTL(G ! call(reach_error())) )
        CHECK( init(main()), LTL(G ! call(__VERIFIER_error())) )
      data_model: LP64
      language: C
  content:
  - segment:
    - waypoint:
        type: function_return
        action: follow
        constraint:
          value: \result == 25
          format: acsl_expression
        location:
          file_name: thermostat.c
          line: 13
          column: 36
          function: main
  - segment:
    - waypoint:
        type: assumption
        action: follow
        constraint:
          value: room == 25
          format: c_expression
        location:
          file_name: thermostat.c
          line: 14
          column: 3
          function: main
  - segment:
    - waypoint:
        type: assumption
        action: follow
        constraint:
          value: polls == 0
          format: c_expression
        location:
          file_name: thermostat.c
          line: 15
          column: 8
          function: main
  - segment:
    - waypoint:
        type: branching
        action: follow
        constraint:
          value: "true"
        location:
          file_name: thermostat.c
          line: 15
          column: 3
          function: main
  - segment:
    - waypoint:
        type: assumption
        action: follow
        constraint:
          value: minute == 0
          format: c_expression
        location:
          file_name: thermostat.c
          line: 16
          column: 5
          function: main
  - segment:
    - waypoint:
        type: function_enter
        action: follow
        location:
          file_name: thermostat.c
          line: 16
          column: 42
          function: main
  - segment:
    - waypoint:
        type: branching
        action: follow
        constraint:
          value: "false"
        location:
          file_name: thermostat.c
          line: 8
          column: 3
          function: clamp
  - segment:
    - waypoint:
        type: branching
        action: follow
        constraint:
          value: "false"
        location:
          file_name: thermostat.c
          line: 9
          column: 23
          function: clamp
  - segment:
    - waypoint:
        type: function_return
        action: follow
        constraint:
          value: \result == 25
          format: acsl_expression
        location:
          file_name: thermostat.c
          line: 16
          column: 42
          function: main
  - segment:
    - waypoint:
        type: assumption
        action: follow
        constraint:
          value: temperature == 25
          format: c_expression
        location:
          file_name: thermostat.c
          line: 17
          column: 5
          function: main
  - segment:
    - waypoint:
        type: assumption
        action: follow
        constraint:
          value: polls == 1
          format: c_expression
        location:
          file_name: thermostat.c
          line: 18
          column: 5
          function: main
  - segment:
    - waypoint:
        type: assumption
        action: follow
        constraint:
          value: heater == 1
          format: c_expression
        location:
          file_name: thermostat.c
          line: 19
          column: 5
          function: main
  - segment:
    - waypoint:
        type: branching
        action: follow
        constraint:
          value: "false"
        location:
          file_name: thermostat.c
          line: 19
          column: 5
          function: main
  - segment:
    - waypoint:
        type: branching
        action: follow
        constraint:
          value: "true"
        location:
          file_name: thermostat.c
          line: 15
          column: 3
          function: main
  - segment:
    - waypoint:
        type: assumption
        action: follow
        constraint:
          value: minute == 1
          format: c_expression
        location:
          file_name: thermostat.c
          line: 16
          column: 5
          function: main
  - segment:
    - waypoint:
        type: function_enter
        action: follow
        location:
          file_name: thermostat.c
          line: 16
          column: 42
          function: main
  - segment:
    - waypoint:
        type: branching
        action: follow
        constraint:
          value: "false"
        location:
          file_name: thermostat.c
          line: 8
          column: 3
          function: clamp
  - segment:
    - waypoint:
        type: branching
        action: follow
        constraint:
          value: "false"
        location:
          file_name: thermostat.c
          line: 9
          column: 23
          function: clamp
  - segment:
    - waypoint:
        type: function_return
        action: follow
        constraint:
          value: \result == 26
          format: acsl_expression
        location:
          file_name: thermostat.c
          line: 16
          column: 42
          function: main
  - segment:
    - waypoint:
        type: assumption
        action: follow
        constraint:
          value: temperature == 26
          format: c_expression
        location:
          file_name: thermostat.c
          line: 17
          column: 5
          function: main
  - segment:
    - waypoint:
        type: assumption
        action: follow
        constraint:
          value: polls == 2
          format: c_expression
        location:
          file_name: thermostat.c
          line: 18
          column: 5
          function: main
  - segment:
    - waypoint:
        type: assumption
        action: follow
        constraint:
          value: heater == 1
          format: c_expression
        location:
          file_name: thermostat.c
          line: 19
          column: 5
          function: main
  - segment:
    - waypoint:
        type: branching
        action: follow
        constraint:
          value: "false"
        location:
          file_name: thermostat.c
          line: 19
          column: 5
          function: main
  - segment:
    - waypoint:
        type: branching
        action: follow
        constraint:
          value: "true"
        location:
          file_name: thermostat.c
          line: 15
          column: 3
          function: main
  - segment:
    - waypoint:
        type: assumption
        action: follow
        constraint:
          value: minute == 2
          format: c_expression
        location:
          file_name: thermostat.c
          line: 16
          column: 5
          function: main
  - segment:
    - waypoint:
        type: function_enter
        action: follow
        location:
          file_name: thermostat.c
          line: 16
          column: 42
          function: main
  - segment:
    - waypoint:
        type: branching
        action: follow
        constraint:
          value: "false"
        location:
          file_name: thermostat.c
          line: 8
          column: 3
          function: clamp
  - segment:
    - waypoint:
        type: branching
        action: follow
        constraint:
          value: "false"
        location:
          file_name: thermostat.c
          line: 9
          column: 23
          function: clamp
  - segment:
    - waypoint:
        type: function_return
        action: follow
        constraint:
          value: \result == 27
          format: acsl_expression
        location:
          file_name: thermostat.c
          line: 16
          column: 42
          function: main
  - segment:
    - waypoint:
        type: assumption
        action: follow
        constraint:
          value: temperature == 27
          format: c_expression
        location:
          file_name: thermostat.c
          line: 17
          column: 5
          function: main
  - segment:
    - waypoint:
        type: assumption
        action: follow
        constraint:
          value: polls == 3
          format: c_expression
        location:
          file_name: thermostat.c
          line: 18
          column: 5
          function: main
  - segment:
    - waypoint:
        type: assumption
        action: follow
        constraint:
          value: heater == 1
          format: c_expression
        location:
          file_name: thermostat.c
          line: 19
          column: 5
          function: main
  - segment:
    - waypoint:
        type: branching
        action: follow
        constraint:
          value: "false"
        location:
          file_name: thermostat.c
          line: 19
          column: 5
          function: main
  - segment:
    - waypoint:
        type: branching
        action: follow
        constraint:
          value: "true"
        location:
          file_name: thermostat.c
          line: 15
          column: 3
          function: main
  - segment:
    - waypoint:
        type: assumption
        action: follow
        constraint:
          value: minute == 3
          format: c_expression
        location:
          file_name: thermostat.c
          line: 16
          column: 5
          function: main
  - segment:
    - waypoint:
        type: function_enter
        action: follow
        location:
          file_name: thermostat.c
          line: 16
          column: 42
          function: main
  - segment:
    - waypoint:
        type: branching
        action: follow
        constraint:
          value: "false"
        location:
          file_name: thermostat.c
          line: 8
          column: 3
          function: clamp
  - segment:
    - waypoint:
        type: branching
        action: follow
        constraint:
          value: "false"
        location:
          file_name: thermostat.c
          line: 9
          column: 23
          function: clamp
  - segment:
    - waypoint:
        type: function_return
        action: follow
        constraint:
          value: \result == 28
          format: acsl_expression
        location:
          file_name: thermostat.c
          line: 16
          column: 42
          function: main
  - segment:
    - waypoint:
        type: assumption
        action: follow
        constraint:
          value: temperature == 28
          format: c_expression
        location:
          file_name: thermostat.c
          line: 17
          column: 5
          function: main
  - segment:
    - waypoint:
        type: assumption
        action: follow
        constraint:
          value: polls == 4
          format: c_expression
        location:
          file_name: thermostat.c
          line: 18
          column: 5
          function: main
  - segment:
    - waypoint:
        type: assumption
        action: follow
        constraint:
          value: heater == 1
          format: c_expression
        location:
          file_name: thermostat.c
          line: 19
          column: 5
          function: main
  - segment:
    - waypoint:
        type: branching
        action: follow
        constraint:
          value: "false"
        location:
          file_name: thermostat.c
          line: 19
          column: 5
          function: main
  - segment:
    - waypoint:
        type: branching
        action: follow
        constraint:
          value: "true"
        location:
          file_name: thermostat.c
          line: 15
          column: 3
          function: main
  - segment:
    - waypoint:
        type: assumption
        action: follow
        constraint:
          value: minute == 4
          format: c_expression
        location:
          file_name: thermostat.c
          line: 16
          column: 5
          function: main
  - segment:
    - waypoint:
        type: function_enter
        action: follow
        location:
          file_name: thermostat.c
          line: 16
          column: 42
          function: main
  - segment:
    - waypoint:
        type: branching
        action: follow
        constraint:
          value: "false"
        location:
          file_name: thermostat.c
          line: 8
          column: 3
          function: clamp
  - segment:
    - waypoint:
        type: branching
        action: follow
        constraint:
          value: "false"
        location:
          file_name: thermostat.c
          line: 9
          column: 23
          function: clamp
  - segment:
    - waypoint:
        type: function_return
        action: follow
        constraint:
          value: \result == 29
          format: acsl_expression
        location:
          file_name: thermostat.c
          line: 16
          column: 42
          function: main
  - segment:
    - waypoint:
        type: assumption
        action: follow
        constraint:
          value: temperature == 29
          format: c_expression
        location:
          file_name: thermostat.c
          line: 17
          column: 5
          function: main
  - segment:
    - waypoint:
        type: assumption
        action: follow
        constraint:
          value: polls == 5
          format: c_expression
        location:
          file_name: thermostat.c
          line: 18
          column: 5
          function: main
  - segment:
    - waypoint:
        type: assumption
        action: follow
        constraint:
          value: heater == 1
          format: c_expression
        location:
          file_name: thermostat.c
          line: 19
          column: 5
          function: main
  - segment:
    - waypoint:
        type: branching
        action: follow
        constraint:
          value: "false"
        location:
          file_name: thermostat.c
          line: 19
          column: 5
          function: main
  - segment:
    - waypoint:
        type: branching
        action: follow
        constraint:
          value: "true"
        location:
          file_name: thermostat.c
          line: 15
          column: 3
          function: main
  - segment:
    - waypoint:
        type: assumption
        action: follow
        constraint:
          value: minute == 5
          format: c_expression
        location:
          file_name: thermostat.c
          line: 16
          column: 5
          function: main
  - segment:
    - waypoint:
        type: function_enter
        action: follow
        location:
          file_name: thermostat.c
          line: 16
          column: 42
          function: main
  - segment:
    - waypoint:
        type: branching
        action: follow
        constraint:
          value: "false"
        location:
          file_name: thermostat.c
          line: 8
          column: 3
          function: clamp
  - segment:
    - waypoint:
        type: branching
        action: follow
        constraint:
          value: "false"
        location:
          file_name: thermostat.c
          line: 9
          column: 23
          function: clamp
  - segment:
    - waypoint:
        type: function_return
        action: follow
        constraint:
          value: \result == 30
          format: acsl_expression
        location:
          file_name: thermostat.c
          line: 16
          column: 42
          function: main
  - segment:
    - waypoint:
        type: assumption
        action: follow
        constraint:
          value: temperature == 30
          format: c_expression
        location:
          file_name: thermostat.c
          line: 17
          column: 5
          function: main
  - segment:
    - waypoint:
        type: assumption
        action: follow
        constraint:
          value: polls == 6
          format: c_expression
        location:
          file_name: thermostat.c
          line: 18
          column: 5
          function: main
  - segment:
    - waypoint:
        type: assumption
        action: follow
        constraint:
          value: heater == 1
          format: c_expression
        location:
          file_name: thermostat.c
          line: 19
          column: 5
          function: main
  - segment:
    - waypoint:
        type: branching
        action: follow
        constraint:
          value: "false"
        location:
          file_name: thermostat.c
          line: 19
          column: 5
          function: main
  - segment:
    - waypoint:
        type: branching
        action: follow
        constraint:
          value: "true"
        location:
          file_name: thermostat.c
          line: 15
          column: 3
          function: main
  - segment:
    - waypoint:
        type: assumption
        action: follow
        constraint:
          value: minute == 6
          format: c_expression
        location:
          file_name: thermostat.c
          line: 16
          column: 5
          function: main
  - segment:
    - waypoint:
        type: function_enter
        action: follow
        location:
          file_name: thermostat.c
          line: 16
          column: 42
          function: main
  - segment:
    - waypoint:
        type: branching
        action: follow
        constraint:
          value: "false"
        location:
          file_name: thermostat.c
          line: 8
          column: 3
          function: clamp
  - segment:
    - waypoint:
        type: branching
        action: follow
        constraint:
          value: "false"
        location:
          file_name: thermostat.c
          line: 9
          column: 23
          function: clamp
  - segment:
    - waypoint:
        type: function_return
        action: follow
        constraint:
          value: \result == 31
          format: acsl_expression
        location:
          file_name: thermostat.c
          line: 16
          column: 42
          function: main
  - segment:
    - waypoint:
        type: assumption
        action: follow
        constraint:
          value: temperature == 31
          format: c_expression
        location:
          file_name: thermostat.c
          line: 17
          column: 5
          function: main
  - segment:
    - waypoint:
        type: assumption
        action: follow
        constraint:
          value: polls == 7
          format: c_expression
        location:
          file_name: thermostat.c
          line: 18
          column: 5
          function: main
  - segment:
    - waypoint:
        type: assumption
        action: follow
        constraint:
          value: heater == 1
          format: c_expression
        location:
          file_name: thermostat.c
          line: 19
          column: 5
          function: main
  - segment:
    - waypoint:
        type: branching
        action: follow
        constraint:
          value: "true"
        location:
          file_name: thermostat.c
          line: 19
          column: 5
          function: main
  - segment:
    - waypoint:
        type: target
        action: follow
        location:
          file_name: thermostat.c
          line: 20
          column: 7
          function: main
