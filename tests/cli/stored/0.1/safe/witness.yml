- entry_type: invariant_set
  metadata:
    format_version: "2.0"
    uuid: 656c05f1-2810-4fa5-b4c2-44569f0347f8
    creation_time: "2026-12-26T09:04:56+00:00"
    producer:
      name: mc
      version: "0.1.0"
    task:
      input_files:
      - safe.c
      input_file_hashes:
        safe.c: 0e422a8b7b4cb1918cd5449e5284f7f4179e43856e0948923e7d6128536e916c
      specification: |-
        CHECK( init(main()), LTL(G ! call(reach_error())) )
        CHECK( init(main()), LTL(G ! call(__VERIFIER_error())) )
        CHECK( init(main()), LTL(G assert) )
      data_model: LP64
      language: C
  content:
  - invariant:
      type: loop_invariant
      location:
        file_name: safe.c
        line: 1
        column: 53
        function: main
      value: i < 3 || i == 3
      format: c_expression
