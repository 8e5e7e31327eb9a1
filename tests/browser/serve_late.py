"""``segviz view`` on a server whose runs begin so late that the next event stops them first."""

import time

from segviz.cli import main
from segviz.ui.state import browser

_connect = browser.connect


def connect_late(page):
    time.sleep(0.4)
    return _connect(page)


if __name__ == "__main__":
    browser.connect = connect_late
    main()
