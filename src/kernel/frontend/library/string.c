// <string.h> and <strings.h>. Only the sign of a comparison is specified. A pointer must not be null even with a size of 0.

size_t strlen(const char *s) {
    size_t n = 0;
    while (s[n])
        n++;
    return n;
}

size_t strnlen(const char *s, size_t most) {
    __mc_require(most || s, "a null pointer in place of a string");
    size_t n = 0;
    while (n < most && s[n])
        n++;
    return n;
}

int memcmp(const unsigned char *a, const unsigned char *b, size_t n) {
    // Both blocks must be whole, even if they differ early.
    if (n)
        a[__mc_last(n)], b[__mc_last(n)];
    else
        __mc_require(a && b, "a null pointer as an argument of memcmp");
    for (size_t i = 0; i < n; i++)
        if (a[i] != b[i])
            return __mc_any_of_sign((unsigned)a[i] - b[i]);
    return 0;
}
int bcmp(const void *a, const void *b, size_t n) { return __mc_any_nonzero(memcmp(a, b, n) != 0); }

int strcmp(const unsigned char *a, const unsigned char *b) {
    size_t i = 0;
    while (a[i] == b[i] && a[i])
        i++;
    return __mc_any_of_sign((unsigned)a[i] - b[i]);
}

int strncmp(const unsigned char *a, const unsigned char *b, size_t n) {
    __mc_require(n || (a && b), "a null pointer as an argument of strncmp");
    for (size_t i = 0; i < n; i++)
        if (a[i] != b[i] || !a[i])
            return __mc_any_of_sign((unsigned)a[i] - b[i]);
    return 0;
}

int strncasecmp(const unsigned char *a, const unsigned char *b, size_t n) {
    __mc_require(n || (a && b), "a null pointer as an argument of strncasecmp");
    for (size_t i = 0; i < n; i++) {
        unsigned difference = (unsigned)tolower(a[i]) - tolower(b[i]);
        if (difference || !a[i])
            return __mc_any_of_sign(difference);
    }
    return 0;
}
int strcasecmp(const void *a, const void *b) { return strncasecmp(a, b, -1UL); }

void *memchr(const unsigned char *s, int c, size_t n) {
    __mc_require(n || s, "a null pointer as an argument of memchr");
    for (size_t i = 0; i < n; i++)
        if (s[i] == (unsigned char)c)
            return s + i;
    return 0;
}

void *memrchr(const unsigned char *s, int c, size_t n) {
    __mc_require(n || s, "a null pointer as an argument of memrchr");
    while (n--)
        if (s[n] == (unsigned char)c)
            return s + n;
    return 0;
}

char *strchr(const char *s, int c) {
    for (; *s != (char)c; s++)
        if (!*s)
            return 0;
    return s;
}
char *strrchr(const char *s, int c) { return memrchr(s, c, strlen(s) + 1); }

char *index(const char *s, int c) { return strchr(s, c); }
char *rindex(const char *s, int c) { return strrchr(s, c); }

char *strstr(const char *s, const char *part) {
    *s;
    for (size_t n = strlen(part); strncmp(s, part, n); s++)
        if (!*s)
            return 0;
    return s;
}

size_t strspn(const char *s, const char *set) {
    size_t n = (strlen(set), 0);
    while (s[n] && strchr(set, s[n]))
        n++;
    return n;
}

size_t strcspn(const char *s, const char *set) {
    size_t n = 0;
    while (!strchr(set, s[n]))
        n++;
    return n;
}

char *strpbrk(const char *s, const char *set) {
    s += strcspn(s, set);
    return *s ? s : 0;
}

char *strtok_r(char *s, const char *set, char **rest) {
    s = s ? s : *rest;
    s += strspn(s, set);
    char *end = s + strcspn(s, set);
    *rest = *end ? end + 1 : end;
    if (s == end)
        return 0;
    if (*end)
        *end = 0;
    return s;
}

char *strtok(char *s, const char *set) {
    static char *rest;
    return strtok_r(s, set, &rest);
}

char *strsep(char **rest, const char *set) {
    char *s = *rest;
    if (s && (*rest = strpbrk(s, set)))
        *(*rest)++ = 0;
    return s;
}

char *stpcpy(char *to, const char *from) {
    size_t i = 0;
    while ((to[i] = from[i]))
        i++;
    __mc_require(!__mc_overlap(to, i + 1, from, i + 1), "a copy of a string onto a part of itself");
    return to + i;
}
char *strcpy(char *to, const char *from) { return stpcpy(to, from), to; }
char *strcat(char *to, const char *from) { return stpcpy(to + strlen(to), from), to; }

char *strncpy(char *to, const char *from, size_t n) {
    size_t length = strnlen(from, n);
    __mc_copy(to, from, length);
    __mc_fill(length ? to + length : to, 0, n - length);
    __mc_require(to, "a null pointer as an argument of strncpy");
    __mc_require(!__mc_overlap(to, n, from, length + (length < n)), "a copy of a string onto a part of itself");
    return to;
}

char *strncat(char *to, const char *from, size_t n) {
    char *end = to + strlen(to);
    size_t length = strnlen(from, n);
    __mc_copy(end, from, length);
    end[length] = 0;
    __mc_require(!__mc_overlap(end, length + 1, from, length + (length < n)), "a copy of a string onto a part of itself");
    return to;
}

char *strndup(const char *s, size_t n) {
    size_t length = strnlen(s, n);
    char *copy = malloc(length + 1);
    if (copy) {
        __mc_copy(copy, s, length);
        copy[length] = 0;
    }
    return copy;
}
char *strdup(const char *s) { return strndup(s, -1UL); }

void *mempcpy(char *to, const void *from, size_t n) { return memcpy(to, from, n), to + n; }
void bcopy(const void *from, void *to, size_t n) { memmove(to, from, n); }
void bzero(void *s, size_t n) { memset(s, 0, n); }
void explicit_bzero(void *s, size_t n) { memset(s, 0, n); }

char *stpncpy(char *to, const char *from, size_t n) { return strncpy(to, from, n) + strnlen(from, n); }
char *strchrnul(const char *s, int c) {
    while (*s && *s != (char)c)
        s++;
    return s;
}
void *rawmemchr(const void *s, int c) { return memchr(s, c, -1UL); }
void *memccpy(char *to, const char *from, int c, size_t n) {
    const char *end = memchr(from, c, n);
    size_t size = end ? end - from + 1UL : n;
    return memcpy(to, from, size), end ? to + size : 0;
}
void *memmem(const char *s, size_t n, const void *part, size_t size) {
    for (size_t i = 0; size <= n && i <= n - size; i++)
        if (!memcmp(s + i, part, size))
            return s + i;
    return 0;
}
char *strcasestr(const char *s, const char *part) {
    for (size_t n = (*s, strlen(part)); strncasecmp(s, part, n); s++)
        if (!*s)
            return 0;
    return s;
}
size_t strlcpy(char *to, const char *from, size_t room) {
    size_t length = strlen(from), kept = length < room ? length : room - 1;
    if (room)
        memcpy(to, from, kept), to[kept] = 0;
    return length;
}
size_t strlcat(char *to, const char *from, size_t room) {
    size_t end = strnlen(to, room);
    return end + strlcpy(to + end, from, room - end);
}

// What `_FORTIFY_SOURCE` leaves in a preprocessed file. Each aborts if the size is beyond the room.
void __mc_fortify(size_t size, size_t room) {
    if (size > room)
        abort();
}
void *__memcpy_chk(void *to, const void *from, size_t n, size_t room) { return __mc_fortify(n, room), memcpy(to, from, n); }
void *__memmove_chk(void *to, const void *from, size_t n, size_t room) { return __mc_fortify(n, room), memmove(to, from, n); }
void *__mempcpy_chk(void *to, const void *from, size_t n, size_t room) { return __mc_fortify(n, room), mempcpy(to, from, n); }
void *__memset_chk(void *to, int c, size_t n, size_t room) { return __mc_fortify(n, room), memset(to, c, n); }
char *__strcpy_chk(char *to, const char *from, size_t room) { return __mc_fortify(strlen(from) + 1, room), strcpy(to, from); }
char *__stpcpy_chk(char *to, const char *from, size_t room) { return __mc_fortify(strlen(from) + 1, room), stpcpy(to, from); }
char *__strncpy_chk(char *to, const char *from, size_t n, size_t room) { return __mc_fortify(n, room), strncpy(to, from, n); }
char *__strcat_chk(char *to, const char *from, size_t room) {
    return __mc_fortify(strlen(to) + strlen(from) + 1, room), strcat(to, from);
}
