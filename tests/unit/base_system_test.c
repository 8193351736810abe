#include "base/file.h"
#include "base/memory.h"
#include "base/system.h"
#include "base/text.h"
#include "base/thread.h"
#include "check.h"

static void check_taken(char *actual, const char *expected)
{
    CHECK_STRING(actual, expected);
    base_free(actual);
}

static void paths_are_taken_apart_and_joined(void)
{
    check_taken(base_path_join("a/", "b"), "a/b");
    check_taken(base_path_join("a", "/b"), "/b");
    check_taken(base_path_directory("a//b.dll"), "a");
    check_taken(base_path_directory("/b"), "/");
    check_taken(base_path_directory("b"), ".");
#ifdef _WIN32
    check_taken(base_path_absolute("c:\\a/./b\\\\..\\c\\"), "C:/a/c");
    check_taken(base_path_absolute("C:/../.."), "C:/");
    check_taken(base_path_absolute("\\\\?\\UNC\\server\\share\\a"), "//server/share/a");
    check_taken(base_path_directory("C:\\b"), "C:/");
    check_taken(base_path_directory("\\\\server\\share\\b"), "//server/share/");
    check_taken(base_path_join("a", "D:\\b"), "D:/b");
    const char *shell_name = "cmd";
#else
    check_taken(base_path_absolute("/a/./b//../c/"), "/a/c");
    check_taken(base_path_absolute("/../.."), "/");
    const char *shell_name = "sh";
#endif
    CHECK_STRING(base_path_extension("a.b/c.d.dll"), ".dll");
    CHECK_STRING(base_path_extension("a.b/.hidden"), "");

    char *program = base_executable_path(), *shell = base_path_search(shell_name);
    CHECK_CONTAINS(program, "/base_system_test");
    CHECK(shell && base_after_prefix(base_path_name(shell), shell_name));
    base_free(program);
    base_free(shell);
}

static bool collect_name(const char *name, void *text)
{
    base_text_printf(text, "%s;", name);
    return true;
}

static void files_are_written_read_and_listed(void)
{
    base_error error;
    REQUIRE(base_directory_create("one/twö 2", &error) && base_directory_create("one/", &error));
    CHECK(base_file_write("one/b", "old", 3, &error) && base_file_write("one/a", "", 0, &error));
    base_mapping old, empty;
    REQUIRE(base_file_map("one/b", &old, &error));
    CHECK(base_file_write("one/b", "newer", 5, &error));
    CHECK(old.size == 3 && memcmp(old.bytes, "old", 3) == 0);
    base_file_unmap(&old);
    check_taken(base_file_read("one/b", NULL, &error), "newer");
    CHECK(base_file_map("one/a", &empty, &error) && empty.size == 0);

    base_text names = {0};
    CHECK(base_directory_list("one", collect_name, &names, &error));
    check_taken(base_text_take(&names), "a;b;twö 2;");
    CHECK(base_file_exists("one/a") && !base_file_exists("one") && base_directory_exists("one"));
    CHECK(base_file_rename("one/a", "one/c", &error) && base_file_remove("one/c") &&
          !base_file_exists("one/a"));
}

static void file_errors_name_the_path(void)
{
    base_error error;
    CHECK(!base_file_read("absent.dll", NULL, &error) && error.kind == BASE_ERROR_FILE_NOT_FOUND);
    CHECK_CONTAINS(error.message, "absent.dll");
    CHECK(!base_file_read(".", NULL, &error));
    CHECK_STRING(error.message, "cannot open .: it is a directory");
    CHECK(!base_file_write("absent/file", "x", 1, &error));
    CHECK_CONTAINS(error.message, "cannot write absent/file");
}

static void programs_run_without_a_shell(void)
{
    base_error error;
    int status = -1;
#ifdef _WIN32
    CHECK(base_process_run((const char *[]){"cmd", "/c", "echo", "a; *", NULL}, "output", &status, &error) &&
          status == 0);
    check_taken(base_file_read("output", NULL, &error), "\"a; *\"\r\n");
    CHECK(base_process_run((const char *[]){"cmd", "/c", "exit", "3", NULL}, NULL, &status, &error) &&
          status == 3);
#else
    CHECK(base_process_run((const char *[]){"echo", "$HOME; *", NULL}, "output", &status, &error) &&
          status == 0);
    check_taken(base_file_read("output", NULL, &error), "$HOME; *\n");
    CHECK(base_process_run((const char *[]){"sh", "-c", "exit 3", NULL}, NULL, &status, &error) &&
          status == 3);
#endif
    CHECK(!base_process_run((const char *[]){"./absent", NULL}, NULL, &status, &error));
    CHECK_CONTAINS(error.message, "cannot run ./absent");
}

static int blocking_calls;

static void count_blocking_call(base_thread_function *function, void *argument)
{
    BASE_FETCH_ADD(&blocking_calls, 1);
    function(argument);
}

static void pages_and_libraries(void)
{
    size_t page = base_page_size();
    uint8_t *pages = base_pages_reserve(2 * page);
    REQUIRE(pages);
    pages[0] = pages[page] = 1;
    base_pages_discard(pages + page, page);
    CHECK(pages[0] == 1 && pages[page] == 0);
    base_pages_release(pages, 2 * page);

    base_error error;
#ifdef _WIN32
    base_library *self = base_library_open("ucrtbase.dll", &error);
#else
    base_library *self = base_library_open(NULL, &error);
#endif
    base_set_blocking_hook(count_blocking_call);
    CHECK(self && base_library_symbol(self, "strlen") && !base_library_symbol(self, "no such symbol"));
    CHECK_EQUAL(blocking_calls, 2);
    base_library_close(self);
    CHECK(!base_library_open("./absent.so", &error) && error.kind == BASE_ERROR_DLL_NOT_FOUND);
}

enum {
    THREADS = 4,
    ROUNDS = 10000,
    STACK_SIZE = 1 << 20,
};

static base_mutex counter_lock = BASE_MUTEX_INIT;
static int counter;
static base_mutex exit_lock = BASE_MUTEX_INIT;
static base_condition exit_condition = BASE_CONDITION_INIT;
static int exits;

static void note_exit(BASE_UNUSED void *argument)
{
    base_mutex_lock(&exit_lock);
    exits++;
    base_condition_signal(&exit_condition);
    base_mutex_unlock(&exit_lock);
}

static void count_up(void *stack_size)
{
    void *low, *high;
    if (base_thread_stack_bounds(&low, &high)) *(size_t *)stack_size = (uintptr_t)high - (uintptr_t)low;
    base_thread_on_exit(note_exit, NULL);
    for (int i = 0; i < ROUNDS; i++) {
        base_mutex_lock(&counter_lock);
        counter++;
        base_mutex_unlock(&counter_lock);
    }
}

static void threads_exclude_each_other_and_report_their_end(void)
{
    base_thread threads[THREADS];
    size_t stack_sizes[THREADS] = {0};
    for (int i = 0; i < THREADS; i++)
        REQUIRE(base_thread_start(&threads[i], count_up, &stack_sizes[i], STACK_SIZE, NULL));
    base_mutex_lock(&exit_lock);
    while (exits < THREADS)
        base_condition_wait(&exit_condition, &exit_lock);
    CHECK(!base_condition_wait_until(&exit_condition, &exit_lock, base_time_nanoseconds()));
    base_mutex_unlock(&exit_lock);
    for (int i = 0; i < THREADS; i++) {
        base_thread_join(&threads[i]);
        CHECK(stack_sizes[i] >= STACK_SIZE - (64 << 10) && stack_sizes[i] < 4 * STACK_SIZE);
    }
    CHECK_EQUAL(counter, THREADS * ROUNDS);
}

static void find_bounds(void *argument)
{
    void **bounds = argument;
    CHECK(base_thread_stack_bounds(&bounds[0], &bounds[1]));
}

static void a_fiber_finds_the_first_threads_stack(void)
{
    void *own[2], *from_fiber[2];
    find_bounds((void *)own);
    uint8_t *stack = base_stack_reserve(1 << 20, 64 << 10);
    REQUIRE(stack);
    base_thread_call_on_stack((void *)from_fiber, find_bounds, stack + (1 << 20) - 16);
#ifdef _WIN32
    CHECK(from_fiber[1] == stack + (1 << 20)); /* Windows is told of the change. */
#else
    CHECK(from_fiber[0] == own[0] && from_fiber[1] == own[1]);
#endif
    base_pages_release(stack, 1 << 20);
}

int main(void)
{
    paths_are_taken_apart_and_joined();
    files_are_written_read_and_listed();
    file_errors_name_the_path();
    programs_run_without_a_shell();
    pages_and_libraries();
    threads_exclude_each_other_and_report_their_end();
    a_fiber_finds_the_first_threads_stack();
    return check_finish();
}
