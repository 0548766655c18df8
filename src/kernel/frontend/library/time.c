// <time.h>. A `struct tm` is read as nine integers: second, minute, hour, day, month, year, day of the week, day of the
// year, and whether daylight saving holds. glibc has the zone's offset and name after them.

// Linux counts time from 0, in 63 bits of nanoseconds. A failure is -1.
long __mc_instant(long any) { return sizeof any == 4 ? any : (any & -1UL >> 2) - 1; }
long clock(void) { return __mc_instant(__mc_choose()); }
long time(long *result) {
    long now = __mc_instant(__mc_choose());
    if (result)
        *result = now;
    return now;
}
double difftime(long end, long start) { return (long double)end - start; }

int __mc_now(long *parts, unsigned per_second) {
    unsigned fraction = __mc_choose();
    parts[0] = __mc_choose() & -1UL >> (sizeof(long) == 8 ? 30 : 1);
    parts[1] = fraction < per_second ? fraction : 0;
    return 0;
}
int gettimeofday(long *now, int *zone) {
    if (zone)
        zone[0] = (short)__mc_choose(), zone[1] = 0;
    return now ? __mc_now(now, 1000000) : 0;
}
int timespec_get(long *now, int base) { return base == 1 && !__mc_now(now, 1000000000); }

// The monotonic clock, which is 1, never goes back.
int clock_gettime(int clock, long *now) {
    static long seconds, fraction;
    if (clock + 0U > 1 && __mc_status())
        return -1;
    __mc_now(now, 1000000000);
    if (clock == 1) {
        __VERIFIER_assume(now[0] > seconds | (now[0] == seconds & now[1] >= fraction));
        seconds = now[0], fraction = now[1];
    }
    return 0;
}

void __mc_unchecked_sleep(unsigned seconds) { __mc_output(seconds); }
unsigned sleep(unsigned seconds) {
    __mc_unchecked_sleep(seconds);
    unsigned left = __mc_choose();
    return __mc_outcome(0, 0), left <= seconds ? left : 0;
}
void __mc_unchecked_usleep(unsigned microseconds) { __mc_output(microseconds); }
int usleep(unsigned microseconds) { return __mc_unchecked_usleep(microseconds), -__mc_outcome(__mc_choose() & 1, 0); }
int nanosleep(const long *span, long *left) {
    long seconds = span[0];
    if (seconds < 0 || span[1] + 0UL > 999999999)
        return __mc_errno = 22, -1;
    if (!__mc_outcome(__mc_choose() & 1, 0))
        return 0;
    if (left)
        __mc_now(left, 1000000000), __VERIFIER_assume(left[0] <= seconds);
    return -1;
}

// The seconds that the zone is ahead of UTC.
int __mc_zone(void) {
    static int offset;
    static _Bool is_known;
    __mc_assuming("the time zone has one offset from UTC, and no daylight saving");
    if (!is_known)
        offset = __mc_choose(), is_known = 1, __VERIFIER_assume(offset > -90000 & offset < 90000);
    return offset;
}
void tzset(void) {}

long long __mc_floor_divide(long long x, int by) { return x / by - (x % by < 0); }

// The days from 1970 to the first of a month. With March as the first month, the leap day ends the year.
long long __mc_days(long long year, int month) {
    year -= month < 2;
    long long leaps = __mc_floor_divide(year, 4) - __mc_floor_divide(year, 100) + __mc_floor_divide(year, 400);
    return 365 * year + leaps + (153 * ((month + 10) % 12) + 2) / 5 - 719468;
}

// 400 years have 146097 days. The ranges of the fields follow from the arithmetic, and are stated for the proofs.
int *__mc_split_time(long long instant, int offset, int *time) {
    if (instant < -67768040609740800 - offset || instant > 67768036191676799 - offset)
        return __mc_errno = 75, (int *)0;
    long long days = __mc_floor_divide(instant + offset, 86400), era = __mc_floor_divide(days + 719468, 146097);
    unsigned second = instant + offset + 0ULL - days * 86400ULL, day = days + 719468ULL - era * 146097ULL;
    unsigned year = (day - day / 1460 + day / 36524 - day / 146096) / 365, since = day - (365 * year + year / 4 - year / 100);
    unsigned month = (5 * since + 2) / 153, is_leap = year % 4 == 0 & (year % 100 != 0 | year == 0);
    time[0] = second % 60, time[1] = second / 60 % 60, time[2] = second / 3600 % 24;
    time[3] = (since - (153 * month + 2) / 5) % 31 + 1, time[4] = (month + 2) % 12;
    time[5] = era * 400ULL + year + (month >= 10) - 1900;
    time[6] = (day + 3) % 7, time[7] = (month >= 10 ? since - 306 : since + 59 + is_leap) % 366, time[8] = 0;
    long *rest = time + (sizeof(long) == 8 ? 10 : 9);
    return rest[0] = offset, ((char **)rest)[1] = "GMT", time;
}

int *__mc_shared_time(void) {
    static long long shared[7];
    return (int *)shared;
}
int *gmtime_r(const long *instant, int *time) { return __mc_split_time(*instant, 0, time); }
int *gmtime(const long *instant) { return gmtime_r(instant, __mc_shared_time()); }
int *localtime_r(const long *instant, int *time) {
    __mc_assuming("the time zone is named GMT");
    return __mc_split_time(*instant, __mc_zone(), time);
}
int *localtime(const long *instant) { return localtime_r(instant, __mc_shared_time()); }

long __mc_join_time(int *time, int offset, int saved) {
    long long years = __mc_floor_divide(time[4], 12), days = __mc_days(1900 + years + time[5], time[4] - 12 * years);
    long long instant = (days + time[3] - 1) * 86400 + time[2] * 3600LL + time[1] * 60LL + time[0] - offset - saved;
    return instant == (long)instant && __mc_split_time(instant, offset, time) ? instant : (__mc_errno = 75, -1);
}
long timegm(int *time) { return __mc_join_time(time, 0, 0); }
// Asked for daylight saving in a zone that has none, a library takes an hour off or does not.
long mktime(int *time) { return __mc_join_time(time, __mc_zone(), time[8] > 0 && __mc_choose() & 1 ? 3600 : 0); }

void __mc_put_name(const char *names, unsigned count, unsigned index, _Bool is_whole) {
    __mc_require(index < count, "a month or a day of the week that is out of range");
    const char *name = index < count ? names + 10 * index : "?";
    __mc_put_bytes(name, strnlen(name, is_whole ? 9 : 3));
}

// Gives whether it knows the conversion.
_Bool __mc_put_time(char kind, const int *time) {
    static const char days[7][10] = {"Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"};
    static const char months[12][10] = {"January", "February", "March", "April", "May", "June", "July", "August",
        "September", "October", "November", "December"};
    long long number;
    switch (kind) {
    case 'a': case 'A': return __mc_put_name((const char *)days, 7, time[6], kind == 'A'), 1;
    case 'b': case 'h': case 'B': return __mc_put_name((const char *)months, 12, time[4], kind == 'B'), 1;
    case 'p': return __mc_put_bytes(time[2] > 11 ? "PM" : "AM", 2), 1;
    case 'n': case 't': case '%': return __mc_put_copies(kind == 'n' ? '\n' : kind == 't' ? '\t' : '%', 1), 1;
    case 'S': number = time[0]; break;
    case 'M': number = time[1]; break;
    case 'H': number = time[2]; break;
    case 'I': number = (time[2] + 11LL) % 12 + 1; break;
    case 'd': case 'e': number = time[3]; break;
    case 'm': number = time[4] + 1LL; break;
    case 'Y': number = time[5] + 1900LL; break;
    case 'y': number = (time[5] % 100 + 100) % 100; break;
    case 'w': number = time[6]; break;
    case 'j': number = time[7] + 1LL; break;
    default: return 0;
    }
    return __mc_put_integer(2 * (kind != 'e'), kind == 'j' ? 3 : kind == 'Y' || kind == 'w' ? 1 : 2, -1, 'd', 8, number), 1;
}

size_t strftime(char *text, size_t room, const char *format, const int *time) {
    __mc_begin_text(text, room);
    for (; *format; format++) {
        if (*format != '%') {
            __mc_put_bytes(format, 1);
            continue;
        }
        char kind = *++format, only[2] = {kind};
        const char *parts = kind == 'F' ? "Y-m-d" : kind == 'T' || kind == 'X' ? "H:M:S" : kind == 'R' ? "H:M"
            : kind == 'D' || kind == 'x' ? "m/d/y" : kind == 'c' ? "a b e H:M:S Y" : only;
        do {
            if (!__mc_put_time(*parts, time))
                parts == only ? __mc_unsupported("this conversion of strftime") : __mc_put_bytes(parts, 1);
        } while (*++parts);
    }
    size_t length = __mc_end_text();
    return length < room ? length : 0;
}

char *asctime_r(const int *time, char *text) {
    size_t length = strftime(text, 26, "%a %b %e %H:%M:%S %Y\n", time);
    __mc_require(length, "a time whose text has more than 25 characters");
    if (!length)
        __mc_unsupported("a time whose text has more than 25 characters");
    return text;
}
char *asctime(const int *time) {
    static char text[26];
    return asctime_r(time, text);
}
// glibc's buffer has room for any year.
char *ctime(const long *instant) {
    static char text[40];
    int *time = localtime(instant);
    return time && strftime(text, 39, "%a %b %e %H:%M:%S %Y\n", time) ? text : 0;
}
char *ctime_r(const long *instant, char *text) {
    long long own[7];
    return localtime_r(instant, (int *)own) && strftime(text, 26, "%a %b %e %H:%M:%S %Y\n", (int *)own) ? text : 0;
}
