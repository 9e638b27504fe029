from .benchmark import Benchmark as Benchmark
from .benchmark import benchmark_model as benchmark_model
from .logger import BenchmarkLogger as BenchmarkLogger
from .profile import OpCost as OpCost
from .profile import Profile as Profile
from .profile import profile_model as profile_model
from .time_history import Interval as Interval
from .time_history import TimeHistory as TimeHistory
