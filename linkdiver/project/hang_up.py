"""Makes SIGHUP, which a closing terminal or a dropped SSH session sends, act as SIGTERM."""

import os
import signal


def stop_on_hang_up() -> None:
    if signal.getsignal(signal.SIGHUP) is not signal.SIG_DFL:  # `nohup` has it ignored.
        return
    terminals = [stream for stream in (1, 2) if os.isatty(stream)]
    has_stopped = False

    def on_hang_up(*_: object) -> None:
        nonlocal has_stopped
        for stream in terminals:
            if not os.isatty(stream):  # The terminal has gone, and every write to it would fail.
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
        # Both the shell and the kernel may send one, and repeated SIGTERMs would keep the run from being stored.
        if not has_stopped:
            has_stopped = True
            signal.raise_signal(signal.SIGTERM)

    signal.signal(signal.SIGHUP, on_hang_up)
