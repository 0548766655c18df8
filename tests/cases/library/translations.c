// mc --property valid-memsafety => TRUE
// mc --property valid-memsafety -DLANGUAGE => UNKNOWN (unsupported: a call of the library function `nl_langinfo`
// No header gives these functions away, and none of them returns any pointer at will.
char *dcgettext(const char *, const char *, int), *nl_langinfo(int);

int main(void) {
#ifdef LANGUAGE
  return *nl_langinfo(14);
#endif
  return *dcgettext(0, "write error", 5);
}
