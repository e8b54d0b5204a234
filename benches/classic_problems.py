"""Generators of textbook problems as CP-SAT models, in the form of `working_problems`."""

from itertools import combinations, pairwise, permutations

from working_problems import Family, booleans, distances, dot


def spans_of(model, lengths, horizon):
    starts = [model.new_int_var(0, horizon, "") for _ in lengths]
    spans = [model.new_fixed_size_interval_var(*x, "") for x in zip(starts, lengths, strict=True)]
    return starts, spans


def job_shop(model, rng, jobs):
    """Each job visits ten machines in its own order; finish early."""
    machines, horizon = [[] for _ in range(10)], 600 * jobs
    makespan = model.new_int_var(0, horizon, "")
    for _ in range(jobs):
        lengths = [rng.randint(1, 99) for _ in machines]
        starts, spans = spans_of(model, lengths, horizon)
        for start, length, later in zip(starts, lengths, [*starts[1:], makespan], strict=True):
            model.add(later >= start + length)
        for machine, span in zip(rng.sample(machines, len(machines)), spans, strict=True):
            machine.append(span)
    for machine in machines:
        model.add_no_overlap(machine)
    model.minimize(makespan)


def changeovers(model, rng, jobs):
    """Share jobs between two lines, with a set-up time between any two in a row."""
    lengths, setup = [rng.randint(10, 60) for _ in range(jobs)], distances(rng, jobs + 1, 40)
    makespan, on = model.new_int_var(0, 120 * jobs, ""), booleans(model, jobs, 2)
    for lines in on:
        model.add_exactly_one(lines)
    for line in range(2):
        arcs = [(u, v, booleans(model)) for u, v in permutations(range(jobs + 1), 2)]
        model.add_circuit([*arcs, *((job + 1, job + 1, ~on[job][line]) for job in range(jobs))])
        busy = dot((x + rng.randint(0, 9) for x in lengths), (lines[line] for lines in on))
        model.add(makespan >= busy + sum(setup[u][v] * used for u, v, used in arcs))
    model.minimize(makespan)


def sightseeing(model, rng, sights):
    """Collect the most prizes on a round trip of limited length."""
    length, visited = distances(rng, sights), booleans(model, sights - 1)
    arcs = [(u, v, booleans(model)) for u, v in permutations(range(sights), 2)]
    model.add_circuit([*arcs, *((k, k, ~seen) for k, seen in enumerate(visited, 1))])
    model.add(sum(length[u][v] * used for u, v, used in arcs) <= round(45 * sights**0.5))
    model.maximize(dot((rng.randint(1, 30) for _ in visited), visited))


def set_cover(model, rng, sets):
    chosen = booleans(model, sets)
    for _ in range(sets // 2):
        model.add_bool_or(rng.sample(chosen, 10))
    model.minimize(dot((rng.randint(10, 100) for _ in chosen), chosen))


def auction(model, rng, bids):
    """Accept the bids of most value that ask for no item twice."""
    accepted, wanting, prices = booleans(model, bids), [[] for _ in range(bids // 4)], []
    for bid in accepted:
        items = rng.sample(wanting, rng.randint(2, 6))
        prices.append(sum(rng.randint(40, 100) for _ in items))
        for item in items:
            item.append(bid)
    for rivals in wanting:
        model.add_at_most_one(rivals)
    model.maximize(dot(prices, accepted))


def budgets(model, rng, projects):
    """Choose projects of most value under five budgets."""
    chosen = booleans(model, projects)
    costs = [[rng.randint(1, 100) for _ in chosen] for _ in range(5)]
    for row in costs:
        model.add(dot(row, chosen) <= sum(row) // 3)
    values = (sum(column) // 5 + rng.randint(0, 50) for column in zip(*costs, strict=True))
    model.maximize(dot(values, chosen))


def colouring(model, rng, nodes):
    colours = [model.new_int_var(0, nodes // 3, "") for _ in range(nodes)]
    for one, other in combinations(colours, 2):
        if rng.random() < 0.4:
            model.add(one != other)
    most = model.new_int_var(0, nodes // 3, "")
    model.add_max_equality(most, colours)
    model.minimize(most)


def plant_layout(model, rng, units):
    """Put units on sites so that the flows between them travel least."""
    apart = [each for row in distances(rng, units, 30) for each in row]
    site, costs = [model.new_int_var(0, units - 1, "") for _ in range(units)], []
    model.add_all_different(site)
    for one, other in combinations(site, 2):
        if rng.random() < 3.5 / units:
            pair, far = model.new_int_var(0, units**2 - 1, ""), model.new_int_var(0, 45, "")
            model.add(pair == units * one + other)
            model.add_element(pair, apart, far)
            costs.append(rng.randint(1, 9) * far)
    model.minimize(sum(costs))


def network_design(model, rng, towns):
    """Build links, each at a fixed cost, that carry the supply to every town."""
    length, demand = distances(rng, towns), [rng.randint(1, 9) for _ in range(towns - 1)]
    balance, costs = [[] for _ in range(towns)], []
    for v in range(1, towns):
        for u in {rng.randrange(v), *sorted(range(towns), key=length[v].__getitem__)[:5]} - {v}:
            flow, built = model.new_int_var(0, sum(demand), ""), booleans(model)
            model.add(flow == 0).only_enforce_if(~built)
            balance[u].append(-flow)
            balance[v].append(flow)
            costs.append(length[u][v] * (flow + 25 * built))
    for flows, needed in zip(balance[1:], demand, strict=True):
        model.add(sum(flows) == needed)
    model.minimize(sum(costs))


def call_centre(model, rng, agents):
    """Give each agent one stretch of work with a break in it, to follow the demand."""
    hours, costs = 16, []
    # Before work, two to four hours of it, the break, two to four more, and after.
    steps = [(k, 1, k + 1) for k in (0, 1, 2, 3, 5, 6, 7, 8)] + [(k, 0, 5) for k in (2, 3, 4)]
    steps += [(0, 0, 0), *((k, 0, 10) for k in (7, 8, 9, 10))]
    works = booleans(model, agents, hours)
    for day in works:
        model.add_automaton(day, 0, [7, 8, 9, 10], steps)
        costs.append(dot((rng.randint(0, 3) for _ in day), day))
    for hour in zip(*works, strict=True):
        off = model.new_int_var(0, agents, "")
        model.add_abs_equality(off, sum(hour) - rng.randint(agents // 5, 3 * agents // 4))
        costs.append(10 * off)
    model.minimize(sum(costs))


def berths(model, rng, ships):
    """Moor ships along a quay as soon after their arrival as can be."""
    quay, times, places, waits = 20, [], [], []
    for _ in range(ships):
        arrival, stay, long = rng.randint(0, 2 * ships), rng.randint(3, 12), rng.randint(3, 9)
        start = model.new_int_var(arrival, 14 * ships, "")
        place = model.new_int_var(0, quay - long, "")
        times.append(model.new_fixed_size_interval_var(start, stay, ""))
        places.append(model.new_fixed_size_interval_var(place, long, ""))
        waits.append(start - arrival)
    model.add_no_overlap_2d(times, places)
    model.minimize(sum(waits))


def league(model, rng, half):
    """Have every two teams meet once, in the rounds that cost least."""
    teams, costs = range(2 * half), []
    meet = {pair: booleans(model, 2 * half - 1) for pair in combinations(teams, 2)}
    for rounds in meet.values():
        model.add_exactly_one(rounds)
        costs.append(dot((rng.randint(0, 20) for _ in rounds), rounds))
    for team in teams:
        for games in zip(*(meet[pair] for pair in meet if team in pair), strict=True):
            model.add_exactly_one(games)
    model.minimize(sum(costs))


def theatres(model, rng, cases):
    """Book the most urgent operations into three rooms, with four surgeons."""
    rooms, surgeons, gains = [[] for _ in range(3)], [[] for _ in range(4)], []
    for _ in range(cases):
        length, earliest = rng.randint(4, 16), rng.randint(0, 2 * cases)
        start, surgeon = model.new_int_var(earliest, earliest + 20, ""), rng.choice(surgeons)
        booked, *where = booleans(model, 3)
        model.add(sum(where) == booked)
        for tasks, on in zip([surgeon, *rng.sample(rooms, 2)], [booked, *where], strict=True):
            tasks.append(model.new_optional_fixed_size_interval_var(start, length, on, ""))
        gains.append(length * rng.randint(1, 5) * booked)
    for tasks in rooms + surgeons:
        model.add_no_overlap(tasks)
    model.maximize(sum(gains))


def latin_square(model, rng, order):
    """Fill the holes of a Latin square. There is no objective."""
    rows, columns = (rng.sample(range(order), order) for _ in range(2))
    cells = [[model.new_int_var(0, order - 1, "") for _ in columns] for _ in rows]
    for row, line in zip(rows, cells, strict=True):
        for column, cell in zip(columns, line, strict=True):
            if rng.random() < 0.55:
                model.add(cell == (row + column) % order)
    for line in (*cells, *zip(*cells, strict=True)):
        model.add_all_different(line)


def assembly_stations(model, rng, tasks):
    """Share tasks with precedences among stations, for the shortest cycle."""
    stations, lengths = tasks // 4, [rng.randint(5, 60) for _ in range(tasks)]
    at, cycle = booleans(model, tasks, stations), model.new_int_var(0, sum(lengths), "")
    for row in at:
        model.add_exactly_one(row)
    for chain in range(4):
        for earlier, later in pairwise(sorted(rng.sample(range(tasks), tasks // (2 + chain)))):
            model.add(dot(range(stations), at[earlier]) <= dot(range(stations), at[later]))
    for column in zip(*at, strict=True):
        model.add(dot(lengths, column) <= cycle)
    model.minimize(cycle)


FAMILIES = {
    family.generate.__name__: family
    for family in (
        Family(job_shop, 11, 30, False),
        Family(changeovers, 12, 40, True),
        Family(sightseeing, 16, 50, False),
        Family(set_cover, 80, 1500, False),
        Family(auction, 220, 800, True),
        Family(budgets, 60, 250, False),
        Family(colouring, 39, 110, True),
        Family(plant_layout, 6, 20, False),
        Family(network_design, 40, 130, True),
        Family(call_centre, 5, 40, False),
        Family(berths, 11, 35, True),
        Family(league, 5, 10, False),
        Family(theatres, 34, 110, True),
        Family(latin_square, 37, 0, False),
        Family(assembly_stations, 42, 130, True),
    )
}
