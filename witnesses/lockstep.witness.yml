- entry_type: invariant_set
  metadata:
    format_version: "2.0"
    uuid: b5089b2d-c842-4eb9-bd01-7211620519c6
    creation_time: "2026-12-31T02:08:13+00:00"
    producer:
      name: mc
      version: "0.2.0"
    task:
      input_files:
      - lockstep.c
      input_file_hashes:
        lockstep.c: 5217408843cdcc92c5da9993f9f8395be0d925c3e7aa13e80bd07174192bd650
      specification: |-
        CHECK( init(main()), LTL(G ! call(reach_error())) )
        CHECK( init(main()), LTL(G ! call(__VERIFIER_error())) )
      data_model: LP64
      language: C
  content:
  - invariant:
      type: loop_invariant
      location:
        file_name: lockstep.c
        line: 8
        column: 3
        function: main
      value: sent == received
      format: c_expression
# mc checksum 27492490db9611eb3d13e67bab2d7182adca52b6e138d4885c2a37d22c62a323
