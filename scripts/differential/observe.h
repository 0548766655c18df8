/* Under gcc, SEE records a value and FINISH prints them all. Under mc with -DSEEN=VALUES, only a run that sees the
   same values gets to FINISH, which is the error. */
#if defined RECORD
static long long seen[256];
static unsigned seen_count;
#define SEE(value) (seen[seen_count] = (long long)(value), seen_count++)
#define FINISH() for (unsigned i = 0; i < seen_count; i++) fprintf(stderr, "%lluULL,", (unsigned long long)seen[i])
#elif defined SEEN
void reach_error(void);
static const long long seen[] = { SEEN };
static unsigned seen_count;
#define IS_ALL_SEEN (seen_count == sizeof seen / sizeof *seen)
#define SEE(value) do { long long own = (long long)(value); if (IS_ALL_SEEN || own != seen[seen_count++]) exit(0); } while (0)
#define FINISH() if (IS_ALL_SEEN) reach_error()
#else
#define SEE(value) (void)(value)
#define FINISH()
#endif
