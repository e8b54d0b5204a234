"""Generators of working problems as CP-SAT models, written as their owners would write them.

Each takes an empty model, a random generator and a size. `FAMILIES` gives the size at which
CP-SAT's default needs about a second on two cores, and one at which it proves nothing in two.
"""

from itertools import combinations, pairwise, permutations
from math import dist
from random import Random
from typing import NamedTuple

from ortools.sat.python.cp_model import CpModel, LinearExpr


def dot(weights, variables):
    return LinearExpr.weighted_sum(list(variables), list(weights))


def booleans(model, *shape):
    if not shape:
        return model.new_bool_var("")
    return [booleans(model, *shape[1:]) for _ in range(shape[0])]


def distances(rng, count, side=100):
    points = [(rng.uniform(0, side), rng.uniform(0, side)) for _ in range(count)]
    return [[round(dist(a, b)) for b in points] for a in points]


def flexible_shop(model, rng, jobs):
    """Each step of a job may run on one of several machines; finish early."""
    machines, steps = max(jobs // 2, 4), 5
    horizon = 25 * jobs * steps
    makespan, tasks = model.new_int_var(0, horizon, ""), [[] for _ in range(machines)]
    for _ in range(jobs):
        ready = 0
        for _ in range(steps):
            start, end = (model.new_int_var(0, horizon, "") for _ in range(2))
            usual, options = rng.randint(4, 18), rng.sample(range(machines), rng.randint(1, 3))
            chosen = booleans(model, len(options))
            for machine, on in zip(options, chosen, strict=True):
                length = usual + rng.randint(0, 6)
                tasks[machine].append(model.new_optional_interval_var(start, length, end, on, ""))
            model.add_exactly_one(chosen)
            model.add(start >= ready)
            ready = end
        model.add(makespan >= ready)
    for on_one_machine in tasks:
        model.add_no_overlap(on_one_machine)
    model.minimize(makespan)


def deliveries(model, rng, stops):
    """Route vans of limited capacity from a depot, over the least distance."""
    length, capacity = distances(rng, stops), 40
    demand = [0, *(rng.randint(2, 10) for _ in range(stops - 1))]
    load = [model.new_int_var(each, capacity, "") for each in demand]
    arcs = [(u, v, booleans(model)) for u, v in permutations(range(stops), 2)]
    for u, v, used in arcs:
        if u and v:
            model.add(load[v] >= load[u] + demand[v]).only_enforce_if(used)
    model.add_multiple_circuit(arcs)
    model.minimize(sum(length[u][v] * used for u, v, used in arcs))


def ward_roster(model, rng, nurses):
    """Cover three shifts a day for two weeks, with rest rules and the fewest broken wishes."""
    days, costs = 14, []
    works = booleans(model, nurses, days, 4)  # The last shift is a day off.
    for own in works:
        for day, shifts in enumerate(own):
            model.add_exactly_one(shifts)
            costs += [rng.randint(1, 9) * each for each in shifts if rng.random() < 0.4]
            if day + 1 < days:
                for late, early in (1, 0), (2, 0), (2, 1):
                    model.add_implication(shifts[late], ~own[day + 1][early])
            if day + 5 < days:
                model.add_bool_or(each[3] for each in own[day : day + 6])
            if 0 < day < days - 1:
                model.add_bool_or(shifts[3], ~own[day - 1][3], ~own[day + 1][3])
        model.add_linear_constraint(sum(shifts[3] for shifts in own), 4, 5)
        model.add(sum(shifts[2] for shifts in own) <= 4)
    for day in range(days):
        for shift, share in enumerate((0.28, 0.22, 0.16)):
            missing = model.new_int_var(0, nurses, "")
            model.add(sum(own[day][shift] for own in works) + missing >= round(share * nurses))
            costs.append(20 * missing)
    model.minimize(sum(costs))


def server_packing(model, rng, services):
    """Place services on the cheapest servers, within two resources, keeping replicas apart."""
    servers = services // 2
    on, used = booleans(model, services, servers), booleans(model, servers)
    needs = [[rng.randint(10, 45) for _ in on] for _ in range(2)]
    sizes = [rng.choice((80, 100, 130)) for _ in used]
    for places in on:
        model.add_exactly_one(places)
    for server, size in enumerate(sizes):
        for need in needs:
            model.add(dot(need, (places[server] for places in on)) <= size * used[server])
        for first in range(0, services // 2, 2):
            model.add_at_most_one(on[first][server], on[first + 1][server])
    model.minimize(dot((size // 10 + rng.randint(2, 5) for size in sizes), used))


def sheet_cutting(model, rng, pieces):
    """Cut rectangles from the shortest length of a roll."""
    width = 10 + pieces // 2
    sizes = [(rng.randint(2, 9), rng.randint(2, 9)) for _ in range(pieces)]
    longest = sum(height for _, height in sizes)
    length, across, along = model.new_int_var(0, longest, ""), [], []
    for wide, high in sizes:
        x, y = model.new_int_var(0, width - wide, ""), model.new_int_var(0, longest - high, "")
        across.append(model.new_fixed_size_interval_var(x, wide, ""))
        along.append(model.new_fixed_size_interval_var(y, high, ""))
        model.add(length >= y + high)
    model.add_no_overlap_2d(across, along)
    model.minimize(length)


def depots(model, rng, sites):
    """Open depots of limited capacity, and serve each customer from one."""
    customers = 3 * sites
    length = distances(rng, sites + customers)
    demand = [rng.randint(5, 35) for _ in range(customers)]
    opened, serves = booleans(model, sites), booleans(model, customers, sites)
    costs = [dot((rng.randint(150, 300) for _ in opened), opened)]
    for customer, row in enumerate(serves):
        model.add_exactly_one(row)
        costs.append(dot(length[sites + customer][:sites], row))
    for site, is_open in enumerate(opened):
        model.add(dot(demand, (row[site] for row in serves)) <= rng.randint(150, 300) * is_open)
    model.minimize(sum(costs))


def frequencies(model, rng, masts):
    """Give masts channels that are far enough apart, at the least interference."""
    channels, apart = 8, distances(rng, masts, round(18 * masts**0.5))
    channel, costs = [model.new_int_var(0, channels - 1, "") for _ in range(masts)], []
    for u, v in combinations(range(masts), 2):
        if apart[u][v] < 32:
            gap, weight = 3 - apart[u][v] // 11, rng.randint(1, 5)
            pairs = [(a, b) for a in range(channels) for b in range(channels)]
            rows = [(a, b, weight * max(gap - abs(a - b), 0)) for a, b in pairs]
            costs.append(model.new_int_var(0, weight * gap, ""))
            model.add_allowed_assignments([channel[u], channel[v], costs[-1]], rows)
    model.minimize(sum(costs))


def project(model, rng, tasks):
    """Schedule tasks with precedences that share four renewable resources."""
    lengths = [rng.randint(1, 10) for _ in range(tasks)]
    horizon = sum(lengths)
    starts = [model.new_int_var(0, horizon, "") for _ in lengths]
    spans = [model.new_fixed_size_interval_var(*x, "") for x in zip(starts, lengths, strict=True)]
    makespan = model.new_int_var(0, horizon, "")
    for task, start in enumerate(starts):
        for earlier in rng.sample(range(task), min(task, rng.randint(0, 2))):
            model.add(start >= starts[earlier] + lengths[earlier])
        model.add(makespan >= start + lengths[task])
    for _ in range(4):
        needs = [rng.randint(1, 10) * (rng.random() < 0.75) for _ in spans]
        model.add_cumulative(spans, needs, rng.randint(18, 24))
    model.minimize(makespan)


def service_calls(model, rng, calls):
    """Visit every customer inside a time window, over the least distance."""
    length, order = distances(rng, calls), [0, *rng.sample(range(1, calls), calls - 1)]
    arrival, now = {0: model.new_constant(0)}, 0
    for u, v in pairwise(order):
        now += length[u][v]
        earliest = max(now - rng.randint(0, 400), 0)
        arrival[v] = model.new_int_var(earliest, now + rng.randint(0, 400), "")
    arcs = [(u, v, booleans(model)) for u, v in permutations(range(calls), 2)]
    for u, v, used in arcs:
        if v:
            model.add(arrival[v] >= arrival[u] + length[u][v]).only_enforce_if(used)
    model.add_circuit(arcs)
    model.minimize(sum(length[u][v] * used for u, v, used in arcs))


def exams(model, rng, count):
    """Timetable exams so that no student has two at once, and few have two in a row."""
    slots, shared, costs = 8, {}, []
    at = booleans(model, count, slots)
    for _ in range(2 * count):
        first = rng.randrange(count)
        taken = {(first + rng.randint(0, 9)) % count for _ in range(3)}
        for pair in combinations(sorted(taken), 2):
            shared[pair] = shared.get(pair, 0) + 1
    for row in at:
        model.add_exactly_one(row)
        costs.append(dot((rng.randint(0, 2) for _ in row), row))
    for (u, v), students in shared.items():
        adjacent = booleans(model)
        for slot in range(slots):
            model.add_bool_or(~at[u][slot], ~at[v][slot])
        for a, b in pairwise(range(slots)):
            model.add_bool_or(~at[u][a], ~at[v][b], adjacent)
            model.add_bool_or(~at[u][b], ~at[v][a], adjacent)
        costs.append(students * adjacent)
    model.minimize(sum(costs))


def lot_sizing(model, rng, products):
    """Plan production on one line, trading set-ups against stock."""
    weeks, costs = 8, []
    capacity, loads = 42 * products, [[] for _ in range(weeks)]
    for _ in range(products):
        demand = [rng.randint(10, 50) * (week > 0 or rng.random() < 0.5) for week in range(weeks)]
        setup, holding, before = rng.randint(60, 200), rng.randint(1, 3), 0
        for week in range(weeks):
            most = sum(demand[week:])
            made, stock = (model.new_int_var(0, most, "") for _ in range(2))
            runs = booleans(model)
            model.add(made <= most * runs)
            model.add(before + made == demand[week] + stock)
            loads[week].append(made + 10 * runs)
            costs.append(setup * runs + holding * stock)
            before = stock
    for load in loads:
        overtime = model.new_int_var(0, capacity, "")
        model.add(sum(load) <= capacity + overtime)
        costs.append(15 * overtime)
    model.minimize(sum(costs))


def work_orders(model, rng, orders):
    """Give each order to one team, within the teams' hours, at the least cost."""
    teams = max(orders // 10, 4)
    given, costs = booleans(model, teams, orders), []
    for row in given:
        hours = [rng.randint(5, 25) for _ in row]
        model.add(dot(hours, row) <= round(0.8 * sum(hours) / teams))
        costs.append(dot((rng.randint(10, 50) for _ in row), row))
    for column in zip(*given, strict=True):
        model.add_exactly_one(column)
    model.minimize(sum(costs))


def assembly_line(model, rng, cars):
    """Order cars so that no station gets too many with its option. There is no objective."""
    rules, line = [(1, 2), (2, 3), (1, 3), (2, 5), (1, 5)], []
    for _ in range(cars):
        room = [sum(car[k] for car in line[1 - q :]) < p for k, (p, q) in enumerate(rules)]
        line.append(tuple(int(free and rng.random() < 0.75) for free in room))
    kinds = sorted(set(line))
    at = booleans(model, cars, len(kinds))
    for row in at:
        model.add_exactly_one(row)
    for number, kind in enumerate(kinds):
        model.add(sum(row[number] for row in at) == line.count(kind))
    for option, (most, window) in enumerate(rules):
        fitted = booleans(model, cars)
        for has, row in zip(fitted, at, strict=True):
            model.add(has == dot((kind[option] for kind in kinds), row))
        for first in range(cars - window + 1):
            model.add(sum(fitted[first : first + window]) <= most)


def late_orders(model, rng, orders):
    """Sequence orders on one machine after their release, at the least weighted lateness."""
    lengths = [rng.randint(1, 30) for _ in range(orders)]
    total, spans, costs = sum(lengths), [], []
    for length in lengths:
        release = rng.randint(0, total // 2)
        start = model.new_int_var(release, 2 * total, "")
        late = model.new_int_var(0, 2 * total, "")
        model.add(late >= start - release - rng.randint(0, total // 4))
        spans.append(model.new_fixed_size_interval_var(start, length, ""))
        costs.append(rng.randint(1, 9) * late)
    model.add_no_overlap(spans)
    model.minimize(sum(costs))


class Family(NamedTuple):
    generate: object
    proved_size: int
    unproved_size: int
    held_back: bool

    def model(self, size, number):
        model = CpModel()
        self.generate(model, Random(f"{self.generate.__name__} {size} {number}"), size)
        return model


# The tuner's method and starting beliefs come from the families that are not held back.
FAMILIES = {
    family.generate.__name__: family
    for family in (
        Family(flexible_shop, 6, 40, False),
        Family(deliveries, 14, 45, False),
        Family(ward_roster, 10, 80, False),
        Family(server_packing, 25, 70, False),
        Family(sheet_cutting, 11, 40, False),
        Family(depots, 17, 45, False),
        Family(frequencies, 20, 45, False),
        Family(late_orders, 11, 50, False),
        Family(project, 26, 100, True),
        Family(service_calls, 21, 60, True),
        Family(exams, 15, 70, True),
        Family(lot_sizing, 17, 30, True),
        Family(work_orders, 70, 300, True),
        Family(assembly_line, 42, 0, True),
    )
}


def model_of(name, size, number):
    return FAMILIES[name].model(size, number)
