"""A program in a tmux of its own, whose screen can be read."""

import shlex
import subprocess

from rig import GPUWATT, wait_for


class Terminal:
    def __init__(self, rig, *flags, size=(80, 24), **env):
        self.folder = rig.folder
        self.env = {**rig.env, "LC_ALL": "C.UTF-8", "SHELL": "/bin/sh", **env}
        top = shlex.join([str(GPUWATT), "top", "--interval", "50ms", *flags])
        own_pid = shlex.quote(f"echo $$ > pid; exec {top}")
        script = (
            f"trap : INT; stty -g > before; sh -c {own_pid}; echo ended $?; stty -g > after; cat"
        )
        self.tmux("new", "-d", "-x", size[0], "-y", size[1], script)

    def tmux(self, *arguments):
        command = ["tmux", "-u", "-S", "tmux", "-f", "/dev/null", *map(str, arguments)]
        return subprocess.check_output(command, cwd=self.folder, env=self.env, text=True)

    def screen(self, *flags):
        return self.tmux("capture-pane", "-p", *flags)

    def shows(self, *texts):
        """Waits for them all, and returns that screen."""
        screens = []

        def has_all():
            screens.append(self.screen())
            return all(text in screens[-1] for text in texts)

        try:
            wait_for(has_all)
        except AssertionError:
            raise AssertionError(f"not all of {texts} are in:\n{screens[-1]}") from None
        return screens[-1]

    def press(self, *keys):
        self.tmux("send-keys", *keys)

    def pid(self):
        return int((self.folder / "pid").read_text())

    def is_as_it_was(self):
        after = self.folder / "after"
        wait_for(lambda: after.exists() and after.read_text())
        modes = self.tmux("display", "-p", "#{alternate_on} #{cursor_flag} #{keypad_flag}")
        return after.read_text() == (self.folder / "before").read_text() and modes == "0 1 0\n"
