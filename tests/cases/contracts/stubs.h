// The stubs of stubbed.c.
int limit = 0;
int checksum(int x) { return 0; }
int hidden(void) { return 0; }
int __CPROVER_file_local_stubbed_c_mangled(void) { return 0; }
int __CPROVER_file_local_stubbed_c_secret(void);
int through_export(void) { return __CPROVER_file_local_stubbed_c_secret(); }
