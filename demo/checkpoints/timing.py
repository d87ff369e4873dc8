"""Logging how long a call takes."""

import functools
import logging
import time


def timed(function):
    @functools.wraps(function)
    def wrapper(*args, **kwargs):
        start = time.perf_counter()
        try:
            return function(*args, **kwargs)
        finally:
            logging.debug("%s took %.3f s", function.__name__, time.perf_counter() - start)

    return wrapper
