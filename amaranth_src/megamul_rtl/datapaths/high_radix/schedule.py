"""Orders a program so that the three engines work side by side.

Commands start in order, so one that waits holds up all those behind it, even if their engines are free.
"""

from collections import deque
from collections.abc import Sequence

from megamul_rtl.config import ChipConfig
from megamul_rtl.datapaths.high_radix.engines import Engine
from megamul_rtl.datapaths.high_radix.timing import Job, Overlap, job_of
from megamul_rtl.isa.encoding import Command
from megamul_rtl.isa.lines.geometry import REGIONS, geometry_of


def arrange(commands: Sequence[Command], config: ChipConfig) -> list[Command]:
    """Each engine keeps its order. Of the commands that may come next, the one that can start first does."""
    jobs = [job_of(command, config) for command in commands]
    queues = {engine: deque(n for n, job in enumerate(jobs) if job.engine is engine) for engine in Engine}
    needs, overlap, order = _needs(jobs, geometry_of(config).region_lines), Overlap(config), []
    for _ in commands:
        heads = {engine: queue[0] for engine, queue in queues.items() if queue}
        free = [n for n in heads.values() if all(heads.get(engine, n) > need for engine, need in needs[n])]
        chosen = min(free, key=lambda n: (overlap.start_of(jobs[n]), n)) if len(free) > 1 else free[0]
        overlap.start(jobs[chosen])
        order.append(commands[queues[jobs[chosen].engine].popleft()])
    return order


def _needs(jobs: Sequence[Job], lines: int) -> list[list[tuple[Engine, int]]]:
    """For each job, the latest one of each other engine whose access to one of its lines must come first."""
    touched, written = ({engine: [-1] * (REGIONS * lines) for engine in Engine} for _ in range(2))
    needs = []
    for number, job in enumerate(jobs):
        found = []
        for region, span in enumerate(job.spans):
            if span.reads or span.writes:
                part = slice(region * lines + span.start, region * lines + span.stop)
                earlier = touched if span.writes else written
                found += [(other, max(earlier[other][part])) for other in Engine if other is not job.engine]
                for table in (touched, written) if span.writes else (touched,):
                    table[job.engine][part] = [number] * (span.stop - span.start)
        needs.append(found)
    return needs
