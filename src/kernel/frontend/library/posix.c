// Descriptors, files, mappings, signals and locks of POSIX. Nothing is known of the file system, so each operation may
// fail, and what is read is any bytes.

// The result of an operation that gives 0 or -1.
int __mc_status(void) { return __mc_outcome(__mc_choose() & 1, 0) ? -1 : 0; }
// The same for one that gives a number up to `most`.
long __mc_amount(size_t most) {
    size_t amount = __mc_choose();
    return __mc_outcome(amount > most | amount > -1UL >> 1, 0) ? -1 : (long)amount;
}

int open(const char *path, int flags, ...) { return strlen(path), __mc_amount(0x7fffffff); }
int openat(int folder, const char *path, int flags, ...) { return strlen(path), __mc_amount(0x7fffffff); }
int creat(const char *path, unsigned mode) { return strlen(path), __mc_amount(0x7fffffff); }
int close(int descriptor) { return __mc_output(descriptor), __mc_status(); }
int dup(int descriptor) { return __mc_output(descriptor), __mc_amount(0x7fffffff); }
int dup2(int old, int new) { return __mc_output(old), __mc_outcome(new < 0 || __mc_choose() & 1, 0) ? -1 : new; }
int fsync(int descriptor) { return __mc_output(descriptor), __mc_status(); }
int fdatasync(int descriptor) { return fsync(descriptor); }
int ftruncate(int descriptor, long long size) { return __mc_output(size), fsync(descriptor); }
int fchmod(int descriptor, unsigned mode) { return __mc_output(mode), fsync(descriptor); }
int isatty(int descriptor) { return __mc_output(descriptor), !__mc_outcome(__mc_choose() & 1, 0); }
void sync(void) {}

int pipe(int *ends) {
    int from = __mc_amount(0x7fffffff), to = __mc_choose() & 0x7fffffff;
    if (from < 0 || from == to)
        return -__mc_outcome(1, 0);
    return ends[0] = from, ends[1] = to, 0;
}

// A device may have offsets beyond those of any file.
long lseek(int descriptor, long long offset, int origin) { return __mc_output(offset), __mc_amount(-1UL); }

long read(int descriptor, void *block, size_t size) {
    __mc_assuming("files and standard input hold any bytes");
    long count = (__mc_output(descriptor), __mc_amount(size));
    if (count > 0)
        __VERIFIER_nondet_memory(block, count);
    return count;
}
long pread(int descriptor, void *block, size_t size, long long offset) { return read(descriptor, block, size); }
long recv(int socket, void *block, size_t size, int flags) {
    if (flags & 0x20)
        __mc_unsupported("a call of recv with MSG_TRUNC");
    return read(socket, block, size);
}

long write(int descriptor, const char *block, size_t size) {
    __mc_output(descriptor);
    if (size) {
        block[0], block[__mc_last(size)];
        __mc_output_bytes(block, size);
    }
    return __mc_amount(size);
}
long pwrite(int descriptor, const void *block, size_t size, long long offset) { return write(descriptor, block, size); }
long send(int socket, const void *block, size_t size, int flags) { return write(socket, block, size); }

int __mc_on_path(const char *path) { return strlen(path), __mc_status(); }
int access(const char *path, int mode) { return __mc_on_path(path); }
int chdir(const char *path) { return __mc_on_path(path); }
int chmod(const char *path, unsigned mode) { return __mc_on_path(path); }
int mkdir(const char *path, unsigned mode) { return __mc_on_path(path); }
int rmdir(const char *path) { return __mc_on_path(path); }
int unlink(const char *path) { return __mc_on_path(path); }
int remove(const char *path) { return __mc_on_path(path); }
int rename(const char *from, const char *to) { return strlen(from), __mc_on_path(to); }
int link(const char *from, const char *to) { return strlen(from), __mc_on_path(to); }
int symlink(const char *from, const char *to) { return strlen(from), __mc_on_path(to); }
long readlink(const char *path, char *target, size_t size) { return strlen(path), read(0, target, size); }

char *getcwd(char *path, size_t size) {
    if (!path)
        __mc_unsupported("a call of getcwd that allocates");
    long length = __mc_amount(size);
    if (length < 1 || length == size)
        return __mc_outcome(1, 0), (char *)0;
    __VERIFIER_nondet_memory(path, length);
    return *path = '/', path[length] = 0, path;
}

// The struct is the program's own, since its layout differs between targets.
int fstat(int descriptor, struct stat *status) {
    if (__mc_status())
        return -1;
    __VERIFIER_nondet_memory(status, sizeof *status);
    __VERIFIER_assume(status->st_size >= 0 & status->st_blocks >= 0 & status->st_blksize >= 0);
    return 0;
}
int stat(const char *path, void *status) { return strlen(path), fstat(0, status); }
int lstat(const char *path, void *status) { return stat(path, status); }

int __mc_identity(int *known) {
    if (*known <= 0)
        __VERIFIER_assume((*known = __mc_choose() & 0x3fffff) > 0);
    return *known;
}
int getpid(void) {
    static int own;
    return __mc_identity(&own);
}
unsigned __mc_user(unsigned which) {
    static unsigned known[4], is_known;
    if (!(is_known & 1U << which))
        known[which] = __mc_choose(), is_known |= 1U << which;
    return known[which];
}
unsigned getuid(void) { return __mc_user(0); }
unsigned geteuid(void) { return __mc_user(1); }
unsigned getgid(void) { return __mc_user(2); }
unsigned getegid(void) { return __mc_user(3); }
// A limit that is not definite is -1, and leaves `errno` as it is.
long sysconf(int name) {
    if (name == 30 && !__mc_is_cbmc())
        return getpagesize();
    return __mc_choose() & 1 ? -1 : (__mc_output(name), __mc_amount(-1UL));
}
int mlock(const void *start, size_t size) { return __mc_status(); }
int munlock(const void *start, size_t size) { return __mc_status(); }
long getrandom(void *block, size_t size, unsigned flags) {
    long count = (__mc_output(flags), __mc_amount(size));
    if (count > 0)
        __VERIFIER_nondet_memory(block, count);
    return count;
}
int getpagesize(void) { return __mc_assuming("a page has 4096 bytes"), 4096; }

// A mapping is a block of whole pages, which is no leak.
void *mmap(void *hint, size_t size, int protection, int flags, int descriptor, long long offset) {
    if (flags & 0x100010 || (protection & 3) == 0)
        __mc_unsupported("a mapping at a fixed address, or one that cannot be read");
    __mc_assuming("no mapping is written against its protection, and a mapped file holds any bytes and is long enough");
    if (__mc_outcome(size == 0 || size > -1UL >> 2 || __mc_choose() & 1, 0))
        return (void *)-1;
    size_t whole = (size + getpagesize() - 1) & -4096UL;
    void *block = __mc_allocate(whole);
    flags & 0x20 ? __mc_fill(block, 0, whole) : __VERIFIER_nondet_memory(block, whole);
    return block;
}

int munmap(void *block, size_t size) {
    if (__mc_object_offset(block) || !size || __mc_is_heap_block(block) || __mc_object_size(block) != ((size + 4095) & -4096UL))
        __mc_unsupported("a call of munmap on other than a whole mapping");
    return __mc_release(block), 0;
}

// glibc's sets have 128 bytes, of which the signals take the first 8. It keeps 32 and 33 for itself.
_Bool __mc_is_bad_signal(int number) { return (number < 1 || number > 64 || (number | 1) == 33) && (__mc_errno = 22); }
int sigemptyset(unsigned *set) { return __mc_fill(set, 0, 128), 0; }
int sigfillset(unsigned *set) { return __mc_fill(set, 255, 128), set[0] >>= 1, set[1] <<= 1, 0; }
int sigaddset(unsigned *set, int number) {
    return __mc_is_bad_signal(number) ? -1 : (set[(number - 1) / 32] |= 1U << (number - 1) % 32, 0);
}
int sigdelset(unsigned *set, int number) {
    return __mc_is_bad_signal(number) ? -1 : (set[(number - 1) / 32] &= ~(1U << (number - 1) % 32), 0);
}
int sigismember(const unsigned *set, int number) {
    return number < 1 || number > 64 ? __mc_errno = 22, -1 : (int)(set[(number - 1) / 32] >> (number - 1) % 32 & 1);
}

int sigprocmask(int how, const unsigned *set, unsigned *old) {
    static unsigned mask[2];
    static _Bool is_known;
    if (set && how + 0U > 2)
        return __mc_errno = 22, -1;
    if (!is_known)
        mask[0] = __mc_choose() & ~0x40100U, mask[1] = __mc_choose(), is_known = 1;
    unsigned low = mask[0], high = mask[1];
    if (set) {
        mask[0] = (how == 0 ? low | set[0] : how == 1 ? low & ~set[0] : set[0]) & ~0x80040100U;
        mask[1] = (how == 0 ? high | set[1] : how == 1 ? high & ~set[1] : set[1]) & ~1U;
    }
    if (old)
        old[0] = low, old[1] = high;
    return 0;
}

// A process may begin with a signal ignored, which is 1.
void *signal(int number, void *handler) {
    static void *handlers[65];
    static _Bool is_known[65];
    __mc_assuming("no signal arrives");
    if (__mc_is_bad_signal(number) || number == 9 || number == 19)
        return __mc_errno = 22, (void *)-1;
    void *old = is_known[number] ? handlers[number] : __mc_choose() & 1 ? (void *)1 : (void *)0;
    return handlers[number] = handler, is_known[number] = 1, old;
}
void *__sysv_signal(int number, void *handler) { return signal(number, handler); }

int sigaction(int number, void *const *action, void **old) {
    if (old)
        __mc_unsupported("a call of sigaction that asks for the old action");
    return action ? -(signal(number, *action) == (void *)-1) : -__mc_is_bad_signal(number);
}
unsigned alarm(unsigned seconds) { return __mc_assuming("no signal arrives"), __mc_output(seconds), __mc_choose(); }

// The first element of a `jmp_buf` points to a mark of the call that saved it. See `lower/calls/jumps.rs`.
char *__mc_jump_frame;
int __mc_jump_site;
int __mc_jump_value;
int setjmp(void *);
int _setjmp(void *);
int sigsetjmp(void *, int);
int __sigsetjmp(void *, int);
void __mc_longjmp(char **saved, int value) {
    __mc_require(__mc_object_size(*saved), "a longjmp to a function that has returned, or that never called setjmp");
    if (!__mc_object_size(*saved))
        __mc_unsupported("a longjmp to a function that has returned, or that never called setjmp");
    __mc_jump_site = ((int *)saved)[2], __mc_jump_value = value ? value : 1, __mc_jump_frame = *saved;
}
void longjmp(void *saved, int value) { __mc_longjmp(saved, value); }
void _longjmp(void *saved, int value) { __mc_longjmp(saved, value); }
void siglongjmp(void *saved, int value) {
    if (__mc_links("sigprocmask"))
        __mc_unsupported("a call of siglongjmp in a program that masks signals");
    __mc_longjmp(saved, value);
}

// A nested function has one trampoline, which serves the first call of the outer function that takes its address.
void __mc_bind_trampoline(_Bool *is_own, _Bool *is_taken) {
    if (__mc_links("__mc_spawn"))
        __mc_unsupported("the address of a nested function in a program with threads");
    if (*is_taken && !*is_own)
        __mc_unsupported("the address of a nested function in a second call of the function around it");
    *is_own = *is_taken = 1;
}

// Only Linux's requests that mean the same for all descriptors, and those for a terminal's size. A driver's own request
// may follow pointers in its argument.
int ioctl(int descriptor, unsigned long request, ...) {
    enum { TIOCGWINSZ = 0x5413, TIOCSWINSZ, FIONREAD = 0x541b, FIONBIO = 0x5421, FIONCLEX = 0x5450, FIOCLEX };
    if (request == FIONCLEX || request == FIOCLEX)
        return fsync(descriptor);
    if (request != TIOCGWINSZ && request != TIOCSWINSZ && request != FIONREAD && request != FIONBIO)
        __mc_unsupported("this request of ioctl");
    __builtin_va_list rest;
    __builtin_va_start(rest, request);
    char *block = __builtin_va_arg(rest, char *);
    __builtin_va_end(rest);
    size_t size = request == TIOCGWINSZ || request == TIOCSWINSZ ? 8 : 4;
    block[0], block[size - 1];
    if (request == TIOCSWINSZ || request == FIONBIO)
        return __mc_output_bytes(block, size), fsync(descriptor);
    if (fsync(descriptor))
        return -1;
    return __VERIFIER_nondet_memory(block, size), 0;
}

// Only the commands that take a number, or none, are modelled.
int fcntl(int descriptor, int command, ...) {
    if (command + 0U > 4 && command != 1030)
        __mc_unsupported("a command of fcntl other than one for duplicates or flags");
    return command == 2 || command == 4 ? fsync(descriptor) : dup(descriptor);
}

// A folder holds its descriptor, and then its latest entry.
void *fdopendir(int descriptor) {
    if (__mc_outcome(__mc_choose() & 1, 0))
        return 0;
    int *folder = __mc_allocate(8 + 280);
    return *folder = descriptor, folder;
}
void *opendir(const char *path) { return strlen(path), fdopendir(__mc_choose() & 0x7fffffff); }
int dirfd(int *folder) { return *folder; }
int closedir(int *folder) { return *folder, __mc_release(folder), __mc_status(); }
void *readdir(int *folder) {
    if (*folder, __mc_choose() & 1)
        return __mc_outcome(0, 0), (void *)0;
    struct dirent *entry = (void *)(folder + 2);
    __VERIFIER_nondet_memory(entry, sizeof *entry);
    __VERIFIER_assume(entry->d_name[0]);
    return entry->d_name[255] = 0, entry;
}

long __read_chk(int descriptor, void *block, size_t size, size_t room) { return __mc_fortify(size, room), read(descriptor, block, size); }
long __readlink_chk(const char *path, char *target, size_t size, size_t room) { return __mc_fortify(size, room), readlink(path, target, size); }
