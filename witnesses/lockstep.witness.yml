- entry_type: invariant_set
  metadata:
    format_version: "2.0"
    uuid: 55bbfba8-bc8b-4862-bc2f-5a511c9647e9
    creation_time: "2026-12-31T01:00:42+00:00"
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
# mc checksum 56a34b9c3b158dfd060978d777efad6c5cc4b176951b7a03fb4aaed9c650c897
