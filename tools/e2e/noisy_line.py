"""A command's streams as a serial port. Usage: noisy_line.py LINK ERROR_RATE COMMAND...

LINK becomes the port's name. At that rate, a byte is changed, dropped, or followed by a line of
text, and LINK.errors gets a letter for it. SIGUSR1 starts the command anew, as a reset would. That
also happens once when it has sent $RESET_AFTER bytes. With $USB the port goes at a reset.
"""

import os
import random
import select
import signal
import subprocess
import sys
import time
import tty

link, rate, *command = sys.argv[1:]
until_reset = float(os.environ.get("RESET_AFTER", "inf"))
errors = os.open(f"{link}.errors", os.O_WRONLY | os.O_CREAT | os.O_TRUNC)
dice = random.Random(1)


def spoiled(data):
    result = bytearray()
    for byte in data:
        if dice.random() >= float(rate):
            result.append(byte)
        else:
            os.write(errors, b"x")
            result.extend(
                dice.choice([[byte ^ 1 << dice.randrange(8)], [], [byte, *b"a message\r\n"]])
            )
    return result


def start():
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)


def plug():
    ends = os.openpty()
    tty.setraw(ends[1])
    os.symlink(os.ttyname(ends[1]), link)
    return ends


def reset():
    global device, ours, theirs
    device.kill()
    device.wait()
    if "USB" in os.environ:
        os.unlink(link)
        os.close(ours)
        os.close(theirs)
        time.sleep(0.3)
        ours, theirs = plug()
    device = start()


signals, wake = os.pipe2(os.O_NONBLOCK)
signal.set_wakeup_fd(wake)
for number in (signal.SIGUSR1, signal.SIGTERM):
    signal.signal(number, lambda *_: None)
device = start()
ours, theirs = plug()
try:
    while True:
        ready = select.select([signals, ours, device.stdout], [], [])[0][0]
        if ready == signals:
            if os.read(signals, 1)[0] == signal.SIGTERM:
                break
            reset()
        elif ready == ours:
            device.stdin.write(spoiled(os.read(ours, 4096)))
        elif data := device.stdout.read(4096):
            until_reset -= len(data)
            if until_reset < 0:
                until_reset = float("inf")
                reset()
            else:
                os.write(ours, spoiled(data))
        else:
            break
finally:
    device.kill()
    os.unlink(link)
