#include "top/screen.h"

#include <curses.h>
#include <errno.h>
#include <langinfo.h>
#include <locale.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>

#include "base/error.h"
#include "base/text.h"

#define ESCAPE_DELAY_MS 50
#define EIGHTHS 8

static const struct {
    short colour; /* or -1 */
    attr_t attributes;
} inks[INK_COUNT] = {
    [INK_PLAIN] = {-1, A_NORMAL},
    [INK_FAINT] = {-1, A_DIM},
    [INK_STRONG] = {-1, A_BOLD},
    [INK_TITLE] = {-1, A_BOLD | A_UNDERLINE},
    [INK_LOAD] = {COLOR_GREEN, A_NORMAL},
    [INK_MEMORY] = {COLOR_CYAN, A_NORMAL},
    [INK_POWER] = {COLOR_YELLOW, A_NORMAL},
    [INK_ALERT] = {COLOR_RED, A_BOLD},
    [INK_CHOSEN] = {-1, A_REVERSE},
};

static SCREEN *screen;
static bool has_colour;
static bool has_utf8;

/* For a signal handler, which may not call curses. */
static struct termios given_modes;
static char farewell[256];

static void leave_by_signal(int number)
{
    int interrupted_errno = errno;

    if (write(STDOUT_FILENO, farewell, strlen(farewell)) >= 0)
        tcsetattr(STDIN_FILENO, TCSANOW, &given_modes);
    raise(number);
    errno = interrupted_errno;
}

/* Curses sees to Ctrl-Z and resizing itself. */
static void guard_the_terminal(void)
{
    static const char *const undoings[] = {"sgr0", "rmkx", "cnorm", "rmcup"};
    static const int endings[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGABRT, SIGSEGV, SIGBUS,
                                  SIGFPE, SIGILL, SIGPIPE, SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU};
    struct sigaction leave = {.sa_handler = leave_by_signal, .sa_flags = SA_RESETHAND};
    struct sigaction given;

    for (size_t i = 0; i < ARRAY_LENGTH(undoings); i++) {
        const char *codes = tigetstr(undoings[i]);

        /* A dollar sign starts a delay, which is not for sending. */
        if (codes && strlen(farewell) + strlen(codes) < sizeof(farewell))
            strncat(farewell, codes, strcspn(codes, "$"));
    }
    for (size_t i = 0; i < ARRAY_LENGTH(endings); i++) {
        if (sigaction(endings[i], NULL, &given) == 0 && given.sa_handler != SIG_IGN)
            sigaction(endings[i], &leave, NULL);
    }
}

int screen_open(void)
{
    setlocale(LC_CTYPE, "");
    has_utf8 = strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
    tcgetattr(STDIN_FILENO, &given_modes);
    screen = newterm(NULL, stdout, stdin);
    if (screen && !tigetstr("cup"))
        screen_close();
    if (!screen)
        return fail(
            ENOTTY,
            "the terminal '%s' is not known, or cannot move its cursor. Try `gpuwatt status -i 1s`",
            or_empty(getenv("TERM")));
    guard_the_terminal();
    cbreak();
    noecho();
    keypad(stdscr, true);
    nodelay(stdscr, true);
    set_escdelay(ESCAPE_DELAY_MS);
    curs_set(0);
    has_colour = !*or_empty(getenv("NO_COLOR")) && has_colors() && start_color() == OK &&
                 use_default_colors() == OK;
    for (short ink = 1; has_colour && ink < INK_COUNT; ink++)
        init_pair(ink, inks[ink].colour, -1);
    return 0;
}

void screen_close(void)
{
    endwin();
    delscreen(screen);
    screen = NULL;
    farewell[0] = '\0';
}

static void use_ink(enum ink ink, attr_t more)
{
    attr_set(inks[ink].attributes | more, (short)(has_colour ? ink : 0), NULL);
}

/* Whole lines of these cost a fraction of what text does, which curses decodes byte by byte. */
static cchar_t glyph(wchar_t character, enum ink ink, attr_t more)
{
    cchar_t made;

    setcchar(&made, (wchar_t[]){character, 0}, inks[ink].attributes | more,
             (short)(has_colour ? ink : 0), NULL);
    return made;
}

static void put_fitted(struct buffer *fitted, const char *text, int width)
{
    text_put_safe(fitted, text);
    for (size_t i = 0; !has_utf8 && i < fitted->length; i++) {
        if (fitted->data[i] & 0x80)
            fitted->data[i] = '?';
    }
    buffer_truncate(fitted, text_fit(buffer_text(fitted), (size_t)width));
}

static void draw_aligned(struct area area, enum ink ink, const char *text, bool is_right)
{
    struct buffer fitted = {0};

    if (area.width <= 0 || area.height <= 0)
        return;
    put_fitted(&fitted, text, area.width);
    use_ink(ink, 0);
    mvhline(area.top, area.left,
            ' ' | (ink == INK_CHOSEN || ink == INK_TITLE ? inks[ink].attributes : 0), area.width);
    mvaddstr(area.top,
             area.left + (is_right ? area.width - (int)text_width(buffer_text(&fitted)) : 0),
             buffer_text(&fitted));
    buffer_free(&fitted);
}

void draw_text(struct area area, enum ink ink, const char *text)
{
    draw_aligned(area, ink, text, false);
}

void draw_text_right(struct area area, enum ink ink, const char *text)
{
    draw_aligned(area, ink, text, true);
}

/* The text lies over the bar, which is in reverse video and so needs neither colour nor UTF-8. */
void draw_bar(struct area area, enum ink ink, double share, const char *text)
{
    int filled = share > 0 ? (int)(MIN(share, 1) * area.width + 0.5) : 0;
    int text_start = area.width - (int)strlen(text);
    cchar_t bar = glyph(L' ', ink, A_REVERSE);
    cchar_t track = glyph(has_utf8 ? L'\u00B7' : L'.', INK_FAINT, 0);

    if (isnan(share) || area.width <= 0 || area.height <= 0) {
        draw_text_right(area, INK_PLAIN, text);
        return;
    }
    use_ink(INK_PLAIN, 0);
    mvhline_set(area.top, area.left, &track, MAX(text_start - 1, 0));
    mvhline_set(area.top, area.left, &bar, filled);
    for (int i = MAX(text_start, 0); i < area.width; i++) {
        use_ink(i < filled ? ink : INK_PLAIN, i < filled ? A_REVERSE : 0);
        mvaddch(area.top, area.left + i, (chtype)text[i - text_start]);
    }
}

void draw_column(struct area area, enum ink ink, double share)
{
    static const wchar_t *const blocks[] = {L"__..::##",
                                            L"\u2581\u2582\u2583\u2584\u2585\u2586\u2587\u2588"};

    if (isnan(share))
        return;

    /* 0 is a line on the floor, so that it differs from a gap. */
    int eighths = MAX((int)(MIN(MAX(share, 0), 1) * area.height * EIGHTHS + 0.5), 1);
    int whole = (eighths - 1) / EIGHTHS;
    int top = area.top + area.height - 1 - whole;
    cchar_t cap = glyph(blocks[has_utf8][(eighths - 1) % EIGHTHS], share > 0 ? ink : INK_FAINT, 0);
    cchar_t body = glyph(blocks[has_utf8][EIGHTHS - 1], ink, 0);

    mvvline_set(top, area.left, &body, whole + 1);
    mvvline_set(top, area.left, &cap, 1);
}

static int width_of(const struct area *cells, int count)
{
    int width = -1;

    for (int i = 0; i < count; i++)
        width += cells[i].width > 0 ? cells[i].width + 1 : 0;
    return width;
}

static void drop_lanes(const struct lane *lanes, int count, int width, struct area *cells)
{
    while (width_of(cells, count) > width) {
        int weakest = -1;

        for (int i = 0; i < count; i++) {
            if (cells[i].width > 0 && (weakest < 0 || lanes[i].urgency <= lanes[weakest].urgency))
                weakest = i;
        }
        if (weakest < 0)
            return;
        cells[weakest].width = 0;
    }
}

void lay_out(const struct lane *lanes, int count, struct area line, struct area *cells)
{
    for (int i = 0; i < count; i++)
        cells[i] = (struct area){line.top, 0, line.height,
                                 line.width >= lanes[i].from_width ? lanes[i].least : 0};
    drop_lanes(lanes, count, line.width, cells);
    for (int spare = line.width - width_of(cells, count), before = -1;
         spare > 0 && spare != before;) {
        before = spare;
        for (int i = 0; i < count && spare > 0; i++) {
            bool grows = cells[i].width > 0 && cells[i].width < lanes[i].most;

            cells[i].width += grows;
            spare -= grows;
        }
    }
    for (int i = 0, left = line.left; i < count; i++) {
        cells[i].left = left;
        left += cells[i].width > 0 ? cells[i].width + 1 : 0;
    }
}

void draw_cell(const struct lane *lane, struct area cell, enum ink ink, const char *text)
{
    draw_aligned(cell, ink, text, lane->is_right);
}

int scrolled_to(int first, int chosen, int count, int room)
{
    first = MAX(MIN(first, chosen), chosen - room + 1);
    return MAX(MIN(first, count - room), 0);
}
