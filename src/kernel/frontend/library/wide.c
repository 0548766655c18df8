// <locale.h>, <wchar.h> and <wctype.h> in the "C" locale. What a byte above 127 means there differs between libraries.

char *setlocale(int category, const char *name) {
    __mc_assuming("setlocale finds no locale but \"C\"");
    if (category + 0U > 12)
        return __mc_errno = 22, (char *)0;
    return !name || !strcmp(name, "C") || !strcmp(name, "POSIX") || (!*name && __mc_choose() & 1) ? "C" : 0;
}
void *localeconv(void) {
    static const struct { const char *texts[10]; char numbers[14]; } conventions = {
        {".", "", "", "", "", "", "", "", "", ""}, {[0 ... 13] = (char)-1 < 0 ? 127 : 255}};
    return &conventions;
}
size_t __ctype_get_mb_cur_max(void) { return 1; }
int strcoll(const char *a, const char *b) { return strcmp(a, b); }
size_t strxfrm(char *to, const char *from, size_t room) {
    size_t length = strlen(from);
    if (room)
        __mc_copy(to, from, length < room ? length + 1 : room);
    return length;
}

size_t mbrtowc(int *wide, const unsigned char *s, size_t n, void *state) {
    if (!s || !n)
        return s ? -2UL : 0;
    if (*s > 127 && __mc_choose() & 1)
        return __mc_errno = 84, -1UL;
    if (wide)
        *wide = *s > 127 ? __mc_approximate_int() : *s;
    return *s != 0;
}
size_t mbrlen(const char *s, size_t n, void *state) { return mbrtowc(0, s, n, state); }
int mbtowc(int *wide, const char *s, size_t n) { return s && !n ? -1 : (int)mbrtowc(wide, s, n, 0); }
int mblen(const char *s, size_t n) { return mbtowc(0, s, n); }
int mbsinit(const int *state) { return __mc_any_nonzero(!state || !*state); }
size_t wcrtomb(char *s, int wide, void *state) {
    if (s && wide + 0U > 127 && (wide + 0U <= 0xdfff && __mc_choose() & 1 ? !(*s = __mc_approximate_int() | 128) : 1))
        return __mc_errno = 84, -1UL;
    if (s && wide + 0U <= 127)
        *s = wide;
    return 1;
}
int wctomb(char *s, int wide) { return s ? (int)wcrtomb(s, wide, 0) : 0; }
unsigned btowc(int c) { return c + 1U <= 128 ? c : __mc_approximate_int(); }
int wctob(unsigned c) { return c + 1 <= 128 ? c : __mc_approximate_int(); }
size_t mbstowcs(int *to, const char *from, size_t room) {
    size_t n = 0;
    for (size_t step; (!to || n < room) && (step = mbrtowc(to ? to + n : 0, from + n, 1, 0)); n++)
        if (step == -1UL)
            return step;
    return n;
}
size_t wcstombs(char *to, const int *from, size_t room) {
    size_t n = 0;
    for (char unused; !to || n < room; n++) {
        if (wcrtomb(to ? to + n : &unused, from[n], 0) == -1UL)
            return -1UL;
        if (!from[n])
            break;
    }
    return n;
}

int __mc_wide_class(unsigned c, int holds) { return c + 1 <= 128 ? holds : __mc_approximate_int(); }
int iswalnum(unsigned c) { return __mc_wide_class(c, isalnum(c < 128 ? c : -1)); }
int iswalpha(unsigned c) { return __mc_wide_class(c, isalpha(c < 128 ? c : -1)); }
int iswblank(unsigned c) { return __mc_wide_class(c, isblank(c < 128 ? c : -1)); }
int iswcntrl(unsigned c) { return __mc_wide_class(c, iscntrl(c < 128 ? c : -1)); }
int iswdigit(unsigned c) { return __mc_wide_class(c, isdigit(c < 128 ? c : -1)); }
int iswgraph(unsigned c) { return __mc_wide_class(c, isgraph(c < 128 ? c : -1)); }
int iswlower(unsigned c) { return __mc_wide_class(c, islower(c < 128 ? c : -1)); }
int iswprint(unsigned c) { return __mc_wide_class(c, isprint(c < 128 ? c : -1)); }
int iswpunct(unsigned c) { return __mc_wide_class(c, ispunct(c < 128 ? c : -1)); }
int iswspace(unsigned c) { return __mc_wide_class(c, isspace(c < 128 ? c : -1)); }
int iswupper(unsigned c) { return __mc_wide_class(c, isupper(c < 128 ? c : -1)); }
int iswxdigit(unsigned c) { return __mc_wide_class(c, isxdigit(c < 128 ? c : -1)); }
unsigned towlower(unsigned c) { return __mc_wide_class(c, c + 32 * (c - 65 < 26)); }
unsigned towupper(unsigned c) { return __mc_wide_class(c, c - 32 * (c - 97 < 26)); }

size_t wcsnlen(const int *s, size_t most) {
    size_t n = 0;
    while (n < most && s[n])
        n++;
    return n;
}
size_t wcslen(const int *s) { return wcsnlen(s, -1UL); }
int *wmemcpy(int *to, const int *from, size_t n) { return memcpy(to, from, __mc_product(4, n)); }
int *wmemmove(int *to, const int *from, size_t n) { return memmove(to, from, __mc_product(4, n)); }
int *wmemset(int *s, int c, size_t n) {
    for (size_t i = 0; i < n; i++)
        s[i] = c;
    return s;
}
int *wmemchr(const int *s, int c, size_t n) {
    for (size_t i = 0; i < n; i++)
        if (s[i] == c)
            return s + i;
    return 0;
}
int __mc_compare_wide(const int *a, const int *b, size_t n, _Bool are_strings) {
    for (size_t i = 0; i < n; i++)
        if (a[i] != b[i] || (are_strings && !a[i]))
            return __mc_any_of_sign((a[i] > b[i]) - (a[i] < b[i]));
    return 0;
}
int wmemcmp(const int *a, const int *b, size_t n) { return __mc_compare_wide(a, b, n, 0); }
int wcsncmp(const int *a, const int *b, size_t n) { return __mc_compare_wide(a, b, n, 1); }
int wcscmp(const int *a, const int *b) { return wcsncmp(a, b, -1UL); }
int wcscoll(const int *a, const int *b) { return wcscmp(a, b); }
int *wcscpy(int *to, const int *from) { return wmemcpy(to, from, wcslen(from) + 1); }
int *wcscat(int *to, const int *from) { return wcscpy(to + wcslen(to), from), to; }
int *wcsncpy(int *to, const int *from, size_t n) {
    size_t length = wcsnlen(from, n);
    return wmemcpy(to, from, length), wmemset(to + length, 0, n - length), to;
}
int *wcsncat(int *to, const int *from, size_t n) {
    size_t end = wcslen(to), length = wcsnlen(from, n);
    return wmemcpy(to + end, from, length), to[end + length] = 0, to;
}
int *wcschr(const int *s, int c) { return wmemchr(s, c, wcslen(s) + 1); }
int *wcsrchr(const int *s, int c) {
    for (size_t n = wcslen(s) + 1; n--;)
        if (s[n] == c)
            return s + n;
    return 0;
}
size_t wcsspn(const int *s, const int *set) {
    size_t n = 0;
    while (s[n] && wcschr(set, s[n]))
        n++;
    return n;
}
size_t wcscspn(const int *s, const int *set) {
    size_t n = 0;
    while (!wcschr(set, s[n]))
        n++;
    return n;
}
int *wcspbrk(const int *s, const int *set) { return s += wcscspn(s, set), *s ? s : 0; }
int *wcsstr(const int *s, const int *part) {
    for (size_t n = wcslen(part); wcsncmp(s, part, n); s++)
        if (!*s)
            return 0;
    return s;
}
