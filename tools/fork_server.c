// Preloaded into clang, this turns it into a server that forks once for each command.
// Most of a short clang run is dynamic linking, which the server then does only once.
//
// A request on standard input is a 32-bit size and that many bytes of NUL-terminated words: the
// files for stdin, stdout and stderr, the working directory, and then argv. The reply on standard
// output is the 32-bit wait status.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TIMEOUT_SECONDS = 60, HUGE_PAGE = 2 << 20, MOST_MAPPINGS = 64 };

typedef int Main(int, char **, char **);
static Main *clang_main;

// clang writes its job lines one character at a time, so a command's stderr is buffered.
static FILE *buffered_stderr;

ssize_t write(int file, const void *data, size_t size) {
  if (file == STDERR_FILENO && buffered_stderr) return fwrite(data, 1, size, buffered_stderr);
  return syscall(SYS_write, file, data, size);
}

// LLVM aborts after a fatal error, whose message would otherwise stay in the buffer.
void abort(void) {
  fflush(buffered_stderr);
  signal(SIGABRT, SIG_DFL);
  raise(SIGABRT);
  _exit(EXIT_FAILURE);
}

// A forked child takes a page fault for each page of a mapped file that it reads. It takes none
// for anonymous huge pages, so the large read-only mappings are replaced by such copies.
static void use_huge_pages(void) {
  struct { char *start, *end, access[5]; } found[MOST_MAPPINGS], *next = found;
  char line[4096];
  FILE *maps = fopen("/proc/self/maps", "r");
  while (next < found + MOST_MAPPINGS && fgets(line, sizeof line, maps)) {
    sscanf(line, "%p-%p %4s", (void **)&next->start, (void **)&next->end, next->access);
    if (!strncmp(next->access, "r-", 2) && next->end - next->start > 2 * HUGE_PAGE) next++;
  }
  fclose(maps);
  while (next-- > found) {
    size_t size = next->end - next->start;
    char *room = mmap(0, size + 2 * HUGE_PAGE, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (room == MAP_FAILED) return;
    char *copy = room + ((uintptr_t)next->start - (uintptr_t)room) % HUGE_PAGE;
    madvise(copy, size, MADV_HUGEPAGE);
    memcpy(copy, next->start, size);
    mprotect(copy, size, next->access[2] == 'x' ? PROT_READ | PROT_EXEC : PROT_READ);
    mremap(copy, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, next->start);
  }
}

static void read_exactly(void *buffer, size_t size) {
  for (char *at = buffer; size;) {
    ssize_t count = read(STDIN_FILENO, at, size);
    if (count <= 0) _exit(0);
    at += count;
    size -= count;
  }
}

static void run_command(char *request, size_t size) {
  char **words = calloc(size + 1, sizeof *words);
  int count = 0;
  for (char *at = request; at < request + size; at += strlen(at) + 1) words[count++] = at;
  dup2(open(words[0], O_RDONLY), STDIN_FILENO);
  dup2(open(words[1], O_WRONLY | O_CREAT | O_APPEND, 0600), STDOUT_FILENO);
  dup2(open(words[2], O_WRONLY | O_CREAT | O_APPEND, 0600), STDERR_FILENO);
  if (chdir(words[3])) _exit(127);
  alarm(TIMEOUT_SECONDS);
  buffered_stderr = fdopen(STDERR_FILENO, "a");
  exit(clang_main(count - 4, words + 4, environ));
}

static int serve(int argc, char **argv, char **envp) {
  unsetenv("LD_PRELOAD");
  use_huge_pages();
  for (;;) {
    uint32_t size;
    read_exactly(&size, sizeof size);
    char *request = malloc(size);
    read_exactly(request, size);
    pid_t child = fork();
    if (!child) run_command(request, size);
    int status = -1;
    if (child > 0) waitpid(child, &status, 0);
    free(request);
    if (write(STDOUT_FILENO, &status, sizeof status) < 0) _exit(1);
  }
}

int __libc_start_main(Main *main, int argc, char **argv, void *init, void *fini, void *rtld_fini,
                      void *stack_end) {
  int (*start)(Main *, int, char **, void *, void *, void *, void *) =
      dlsym(RTLD_NEXT, "__libc_start_main");
  clang_main = main;
  return start(serve, argc, argv, init, fini, rtld_fini, stack_end);
}
