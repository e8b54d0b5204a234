import time
from concurrent.futures import Executor, Future

from votary.runner.dispatch import Dispatcher


class LosingTheFirst(Executor):
    def __init__(self):
        self.futures = []

    def submit(self, function, /, *args):
        self.futures.append(future := Future())
        if len(self.futures) > 1:
            future.set_result(function(*args))
        return future


def test_a_task_that_never_reports_is_given_up_at_the_deadline():
    executor, kept = LosingTheFirst(), []
    tasks = ((key, lambda abandoned: "done") for key in "abc")
    Dispatcher(executor, 2, time.monotonic() + 0.05).complete(tasks, kept.extend)
    assert [result[:2] for result in kept] == [("b", "done"), ("c", "done")]
    assert executor.futures[0].cancelled()
