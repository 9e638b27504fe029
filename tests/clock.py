"""A clock that moves only when told. It stands in for the `time` module of the file under test."""


class Clock:
    def __init__(self, tick=0.0):
        """Each reading adds `tick`."""
        self.now, self.cpu, self._tick = 1000.0, 0.0, tick
        self.on_sleep = lambda: None

    def monotonic(self):
        self.now += self._tick
        return self.now

    time = perf_counter = monotonic

    def process_time(self):
        return self.cpu

    def sleep(self, seconds):
        self.now += seconds
        self.on_sleep()
