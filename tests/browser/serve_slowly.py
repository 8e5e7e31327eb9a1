"""``segviz view`` on a server that is slow to read, to score and to save."""

import random
import time

from segviz.cli import main
from segviz.runs import pipeline
from segviz.runs.open_case import OpenCase
from segviz.ui import routes

_random = random.Random(0)


def slow_down(holder, name, seconds):
    work = getattr(holder, name)

    def work_slowly(*arguments, **options):
        time.sleep(_random.uniform(0, 2 * seconds))
        return work(*arguments, **options)

    setattr(holder, name, work_slowly)


if __name__ == "__main__":
    slow_down(OpenCase, "read", 0.3)
    slow_down(routes, "record_decision", 0.04)
    slow_down(pipeline, "_score_task", 0.25)
    main()
