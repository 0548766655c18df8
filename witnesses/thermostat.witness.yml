- entry_type: violation_sequence
  metadata:
    format_version: "2.0"
    uuid: 6438ba85-ca9c-4f4a-ae0d-ec982f0f60fe
    creation_time: "2026-12-31T02:08:13+00:00"
    producer:
      name: mc
      version: "0.2.0"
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
# mc checksum c1ad28c4da9993cccee7cf93c768fc9b379b6eecb8702ce0b283445939284bb0
