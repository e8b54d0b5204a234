"""Every row and column is accounted for, or the reader asks and prints the options that answer."""

import logging
from datetime import timedelta

import numpy as np
import pytest
from click.testing import CliRunner

import votary
from scenario.asking import answers
from votary.cli import main
from votary.scenario.attribute_tables import read_families


@pytest.fixture
def save(tmp_path):
    def save(*rows, name="runs.csv"):
        (tmp_path / name).write_text("\n".join(rows) + "\n", encoding="utf-8")
        return tmp_path / name

    return save


@pytest.fixture
def read(save):
    return lambda *rows, **options: votary.read_scenario(save(*rows), **{"cutoff": 100, **options})


@pytest.fixture
def ask(save):
    return lambda question, *rows, **options: answers(
        save(*rows), question, **{"cutoff": 100, **options}
    )


def with_status(heading, good, bad):
    """The quick solver fails on two of three instances."""
    return (
        f"instance,solver,time,{heading}",
        *(f"p{n},steady,{n}0.5,{good}" for n in (1, 2, 3)),
        *(f"p{n},quick,0.5,{good if n == 1 else bad}" for n in (1, 2, 3)),
    )


QUICK_FAILS = [[0.5, 10.5], [1000, 20.5], [1000, 30.5]]


@pytest.mark.parametrize(
    ("heading", "good", "bad"),
    [
        ("solver_status", "UNSAT", "segfault"),
        ("how it went", "SAT", "Crashed"),
        ("Termination", "ok", "OUT OF MEMORY"),
        ("remarks", "", "ERROR (11)"),
        ("success", "TRUE", "FALSE"),
        ("is_solved", "1.0", "0.0"),
        ("timed_out", "0", "1"),
        ("timeout", "False", "True"),
        ("crashed", "no", "yes"),
        ("exit code", "0", "139"),
        ("returncode", "10", "-9"),
        ("proved", "yes", "no"),
    ],
)
def test_outcomes_are_known_under_any_heading(read, heading, good, bad):
    assert read(*with_status(heading, good, bad)).scores.tolist() == QUICK_FAILS


@pytest.mark.parametrize(
    ("heading", "good", "bad"),
    [
        ("fertig", "1", "0"),
        ("flag", "false", "true"),
        ("Ausgang", "gelöst", "it's, well, broken"),
        ("status", "0", "2"),
        ("rv", "0", "-11"),
    ],
)
def test_outcomes_that_are_not_known_are_asked_for(ask, heading, good, bad):
    table = with_status(heading, good, f'"{bad}"')
    right, reverse, *_, ignored = ask(f"line 2: {heading} .* does not say", *table)
    assert right.scores.tolist() == QUICK_FAILS
    assert (reverse.solved == ~right.solved).all()
    assert ignored.solved.all()


def test_exit_code_0_beside_a_sat_solvers_10_is_asked_for(ask):
    solved, unsolved, _ = ask("exit '0' does not say", *with_status("exit", "10", "0"))
    assert solved.solved.all()
    assert unsolved.scores.tolist() == QUICK_FAILS


def test_a_verifiers_false_is_asked_for_beside_timeouts(ask):
    table = with_status("status", "false(reach)", "TIMEOUT")
    assert ask("'false", *table)[0].scores.tolist() == QUICK_FAILS


def test_a_run_fails_if_any_column_says_so(read):
    scenario = read(
        "instance,solver,time,answer,expected,correct",
        *("p,a,1,SAT,unknown,yes", "p,b,2,UNSAT,unknown,no", "p,c,3,,unknown,no"),
    )
    assert scenario.solved.tolist() == [[True, False, False]]


def test_columns_of_record_need_no_option(read):
    rows = [
        f"{n},p{n // 2},{'ab'[n % 2]},{n + 1}.5,node{n % 3},2024-03-0{n % 3 + 1},v{n % 2},{n}7,x"
        for n in range(12)
    ]
    scenario = read(",graph,solver,wall time (s),host,date,build,conflicts,track", *rows)
    assert scenario.runtimes.ravel().tolist() == [n + 1.5 for n in range(12)]


BLOCKS = ["p1,0.5,crash,20.5,SAT", "p2,30.5,SAT,45.5,SAT"]


@pytest.mark.parametrize(
    "header",
    [
        ["instance,lcg,lcg status,lcg-free,lcg-free status"],
        ["instance,time_lcg,result_lcg,time_lcg-free,result_lcg-free"],
        ["instance,lcg.Time (s),lcg.Ende,lcg-free.Time (s),lcg-free.Ende"],
        ["instance,lcg,,lcg-free,", ",time,status,time,status"],
        ["Results,,,,", ",lcg,,lcg-free,", "instance,time,status,time,status"],
        [",time,status,time,status", "instance,lcg,lcg,lcg-free,lcg-free"],
        [
            "tool,X,X,X,X",
            "run set,lcg,lcg,lcg-free,lcg-free",
            "set/,cputime (s),status,cputime (s),status",
        ],
    ],
)
def test_an_algorithm_may_have_a_block_of_columns(read, header):
    scenario = read(*header, *BLOCKS)
    assert [name.removeprefix("X ") for name in scenario.algorithms] == ["lcg", "lcg-free"]
    assert scenario.scores.tolist() == [[1000, 20.5], [30.5, 45.5]]


def test_other_measures_in_a_block_are_no_algorithms(read):
    scenario = read("instance,time_a,nodes_a,lemmas_a,time_b,nodes_b,lemmas_b", "p,1.5,7,3,2.5,9,4")
    assert (scenario.algorithms, scenario.nodes.tolist()) == (("a", "b"), [[7, 9]])
    assert read("instance,x,x memory,y,y memory", "p,1,50.5,2,60.5").algorithms == ("x", "y")


def test_flags_in_a_block_are_outcomes(read):
    assert read("instance,a,a_ok,b,b_ok", "p,1.5,1,0.5,0").scores.tolist() == [[1.5, 1000]]


def test_an_objective_of_0_throughout_is_no_objective(read):
    assert read(OPTIMISING, "p,a,1,0,SAT", "p,b,2,0,SAT").solved.all()


def test_two_clocks_are_asked_about(ask):
    wide = ask("several columns", "instance,a cputime,a walltime,b cputime,b walltime", "p,1,2,3,4")
    long = ask("which column", "instance,solver,cpu time,wall time", "p,a,1,2", "p,b,3,4")
    for scenarios in wide, long:
        assert [each.runtimes.tolist() for each in scenarios] == [[[1, 3]], [[2, 4]]]


@pytest.mark.parametrize(
    "name",
    [
        *("optimality gap", "peakMemory", "RAM (GB)", "best objective", "nodes explored"),
        *(
            "bound",
            "rank",
            "seed",
            "best",
            "a restarts",
            "parse time",
            "a/b",
            "Lücke %",
            "gap, in %",
            "",
        ),
    ],
)
def test_a_column_that_may_be_no_algorithm_is_asked_about(ask, name):
    rows = f'instance,a,b,"{name}"', "p,1.5,2.5,0.25", "q,4.5,3.5,0.75"
    without, taken = ask("may be no algorithm", *rows)
    assert without.algorithms == ("a", "b")
    assert {*taken.algorithms} == {"a", "b", name or "column 4"}


def test_failures_that_belong_to_no_algorithm_are_asked_about(ask):
    assert len(ask("'how' may be no", "instance,a,b,how", "p,1,2,fine", "q,1,2,crash")) == 1


@pytest.mark.parametrize("place", [0, 1, 3])
@pytest.mark.parametrize("name", ["average", "Mean", "Sum", "total colouring"])
def test_a_row_that_may_be_a_summary_is_asked_about(ask, name, place):
    rows = ["p1,1.5,2.5", "p2,4.5,3.5", "p3,7.5,9.5"]
    rows.insert(place, f"{name},8.25,1.25")
    without, kept = ask(f"line {place + 2}: .* may be a summary", "instance,a,b", *rows)
    assert {*kept.instances} - {*without.instances} == {name}


def test_a_run_with_a_status_is_no_total(read):
    assert len(read("instance,solver,time,status", "p,a,1,ok", "total,a,1,ok").instances) == 2


@pytest.mark.parametrize(
    "header", ["model,data", "problem,instance", "Domain,Task", "benchmark,size", "model,instance"]
)
def test_two_columns_may_name_an_instance(read, save, header):
    names = ["golf,1", "golf,2", "tsp,1", "tsp,2"]
    features = save(f"{header},x", *(f"{n},{at}" for at, n in enumerate(names)), name="f.csv")
    wide = read(f"{header},a,b", *(f"{n},1.5,2" for n in names), features=features)
    long = read(f"{header},solver,time", *(f"{n},a,1.5" for n in names))
    for scenario in wide, long:
        assert scenario.instances == ("golf/1", "golf/2", "tsp/1", "tsp/2")
        assert scenario.families == ("golf", "golf", "tsp", "tsp")
    assert wide.features[:, -1].tolist() == [0, 1, 2, 3]


def test_a_long_table_under_other_headings_is_not_taken_for_wide(read, ask):
    rows = "p,log,1.5", "p,order,2.5", "q,log,4.5", "q,order,3.5"
    assert read("Puzzle,Encoding,OverallTime", *rows).algorithms == ("log", "order")
    scenarios = ask("differ in 'Kodierung'", "Puzzle,Kodierung,Dauer", *rows)
    assert scenarios[1].runtimes.tolist() == [[1.5, 2.5], [4.5, 3.5]]
    assert ask("'time' may be no", "Puzzle,Kodierung,time", *rows[::2])[-1].algorithms == ("log",)


@pytest.mark.parametrize(
    ("name", "values"), [("campaign", ("May", "June")), ("threads", (1, 8)), ("host", "xy")]
)
def test_rows_that_differ_in_another_column_are_not_pooled(ask, name, values):
    rows = [f"p,{s},{v},{t}" for s in "ab" for v, t in zip(values, (1, 3), strict=True)]
    by_instance, by_algorithm, pooled = ask(
        f"differ in '{name}'", f"instance,solver,{name},time", *rows
    )
    assert (by_instance.solved.shape, by_algorithm.solved.shape) == ((2, 2), (1, 4))
    assert pooled.runtimes.tolist() == [[2, 2]]


def test_campaigns_that_share_only_some_solvers_are_not_pooled(read):
    rows = "p,a,May,1,1", "p,b,May,1,2", "p,b,June,1,3", "p,c,June,1,4"
    with pytest.raises(ValueError, match="differ in 'campaign'"):
        read("instance,solver,campaign,seed,time", *rows)


@pytest.mark.parametrize(
    ("rows", "options"),
    [
        (["instance,a_ms,b_ms", "p,1500,90000"], {}),
        (["instance,a (ms),b", "p,1500,90"], {}),
        (["instance,a [min],b [min]", "p,1.5 s,1.5"], {}),
        (["instance,a,b", ",ms,ms", "p,1500,90000"], {}),
        (["instance,solver,time", ",,[ms]", "p,a,1500", "p,b,90000"], {}),
        (["instance,a,b", ",(min),(min)", "p,0.025,1.5"], {}),
        (["Cutoff 10 min", "instance,a,b", "p,1.5,90"], {}),
        (["Instanz,Solver,Laufzeit in Millisekunden", "p,a,1500", "p,b,90000"], {}),
        (["instance,solver,time\xa0(ms)", "p\xa0,a,1\xa0500", "p,\xa0b,90\xa0s"], {}),
        (["instance,a,b", "p,1500,90000"], {"unit": "ms"}),
        (["instance,solver,time_ms", "p,a,1500", "p,b,90000"], {}),
        (
            ["instance,solver,timeMillis,cutoff (min)", "p,a,1500,2", "p,b,90000,2"],
            {"cutoff": None},
        ),
        (["instance,solver,took_ms,x", "p,a,1500,1.5", "p,b,90000,2.5"], {"measure": "took_ms"}),
        (["instance,solver,ms", "p,a,1500", "p,b,90000"], {}),
        (["instance,a,b", "p,0:01.5,1:30"], {}),
        (["instance,a,b", "p,0m1.500s,1m30s"], {}),
        (["instance;a;b", "p;0m1,5s;1 min 30 s"], {}),
        (["instance,a,b", "p,15e\u22121,≤90"], {}),
    ],
)
def test_times_are_read_in_their_unit(read, rows, options):
    scenario = read(*rows, **options)
    assert (scenario.algorithms, scenario.runtimes.tolist()) == (("a", "b"), [[1.5, 90]])


@pytest.mark.parametrize(
    "rows",
    [
        ["All times are msec", "instance,a,b", "p,1500,90000"],
        ["instance,solver,time,unit", "p,a,1500,ms", "p,b,90000,ms"],
        ["instance,a [ticks],b [ticks]", "p,1500,90000"],
        ["instance,solver,time in millisecondi", "p,a,1500", "p,b,90000"],
    ],
)
def test_a_unit_that_is_unknown_or_stands_elsewhere_is_asked_about(ask, rows):
    assert [[1.5, 90]] in [each.runtimes.tolist() for each in ask("times may be in", *rows)]


def test_no_break_spaces_are_spaces_in_names_and_statuses(read):
    rows = "p\xa01,a,1,ok\xa0", "p 1,b\xa0,2,time\xa0out"
    scenario = read("instance\xa0,solver,time,status", *rows)
    assert (scenario.instances, scenario.algorithms) == (("p 1",), ("a", "b"))
    assert scenario.scores.tolist() == [[1, 1000]]


def test_an_unknown_word_among_the_times_can_be_called_a_failure(ask):
    (scenario,) = ask("line 3: a 'Abbruch' is not", "instance,a,b", "p,1,2", "q,Abbruch,3")
    assert scenario.scores.tolist() == [[1, 2], [1000, 3]]


def test_an_answer_against_the_expected_one_is_a_failure(read):
    rows = "p,a,1,sat,sat", "p,b,2,unsat,sat", "q,a,3,sat,unknown", "q,b,4,sat,unknown"
    scenario = read("instance,solver,time,result,expected", *rows)
    assert scenario.scores.tolist() == [[1, 1000], [3, 4]]


def test_messages_beside_some_runs_are_asked_about(read):
    rows = "p,a,1,", "p,b,2,no heap after 2 s", "q,a,3,", "q,b,4,bus fault at 0x1"
    with pytest.raises(ValueError, match=r"line 3: stderr .* --unsolved"):
        read("instance,solver,time,stderr", *rows)


def test_a_column_of_hashes_is_text(read):
    assert read("instance,md5,a,b", f"p,{'0a' * 16},1,2").algorithms == ("a", "b")


def test_a_second_table_below_the_first_is_not_pooled_with_it(read):
    rows = "instance,a,b", "p,1,2"
    assert read(*rows, "instance,a,b", "q,3,4").runtimes.tolist() == [[1, 2], [3, 4]]
    with pytest.raises(ValueError, match="line 3: another table starts here"):
        read(*rows, "instance,c,d", "p,3,4")


@pytest.mark.parametrize("name", ["PAR-2 score", "Solved within 10 s", "Razem"])
def test_other_last_rows_that_may_be_summaries_are_asked_about(ask, name):
    rows = "instance,a,b", "p1,1.5,2.25", "p2,3,4", f"{name},4.5,6.25"
    if name != "Razem":
        rows = (*rows[:-1], f"{name},7,9")
    assert ask("may be a summary", *rows)[0].instances == ("p1", "p2")


def test_an_ending_that_may_be_a_unit_is_asked_about(ask):
    unit, name = ask("may be its unit", "instance,ls_ms,cp", "p,20,30")
    assert (unit.runtimes.tolist(), name.algorithms) == ([[30, 0.02]], ("cp", "ls_ms"))


def test_a_column_of_odd_times_is_never_dropped(read):
    assert not read("instance,a,b", "p,1,≥100").solved[0, 1]
    with pytest.raises(ValueError, match="b '12 ticks' is not a number"):
        read("instance,a,b", "p,1,12 ticks")
    assert (
        read("instance,a,b", "p,\u22121.5,2", cutoff=None, maximize=True).performance[0, 0] == -1.5
    )


OPTIMISING = "instance,solver,time,objective,status"


def test_a_solution_without_a_proof_is_unsolved_and_ranks_by_its_objective(read):
    rows = "p,a,5,40,Optimal", "p,b,100,44,Satisfied", "q,a,99.7,9,SAT", "q,b,61,8,SAT"
    scenario = read(
        OPTIMISING, *rows, "r,a,100,,Unknown", "r,b,100,3,ok", "s,a,1,,SAT", "s,b,2,,SAT"
    )
    assert scenario.solved.tolist() == [[True, False], [False, False], [False, False], [True, True]]
    assert scenario.senses == ("minimize", "minimize", "minimize", None)
    assert scenario.scores.argmin(axis=1).tolist() == [0, 1, 1, 0]


def test_a_run_stopped_at_the_limit_is_unsolved_with_no_objective_column(read):
    rows = "p,a,5,OPTIMAL", "q,a,99.8,SAT", "r,a,50,FEASIBLE", "s,a,7,SAT"
    assert read("instance,solver,time,status", *rows).solved.ravel().tolist() == [1, 0, 0, 1]
    assert not read("instance,solver,time,status", "p,a,100,Satisfied").solved.any()


def test_the_direction_is_asked_for_unless_a_column_or_a_proof_gives_it(read, ask):
    rows = "p,a,100,7,feasible", "p,b,100,9,feasible"
    less, more, neither = ask("direction", OPTIMISING, *rows)
    assert (less.scores.argmin(), more.scores.argmin(), neither.objectives) == (0, 1, None)
    assert read(OPTIMISING, *rows, "q,a,1,5,optimal", "q,b,100,4,feasible").scores[0].argmin() == 1
    stated = [f"{name}{row[1:]},{way}" for name, way in ("pm", "qM") for row in rows]
    stated = [row.replace(",m", ",min").replace(",M", ",Maximise") for row in stated]
    scenario = read(f"{OPTIMISING},goal", *stated, direction="goal")
    assert scenario.scores.argmin(axis=1).tolist() == [0, 1]


def test_the_direction_may_stand_under_minizincs_heading(read):
    rows = "p,a,100,7,SAT,maximize", "p,b,100,9,SAT,maximize", "q,a,1,5,optimal,minimize"
    scenario = read(f"{OPTIMISING},method", *rows, "q,b,100,6,SAT,minimize")
    assert scenario.senses == ("maximize", "minimize")


def test_a_solution_just_before_the_limit_with_no_status_is_no_proof(read):
    scenario = read("instance,solver,time,objective", "p,a,99.8,7", "p,b,20,5", maximize=False)
    assert scenario.solved.tolist() == [[False, True]]


def test_objectives_may_stand_in_blocks(read):
    scenario = read("instance,a time,a obj,b time,b obj", "p,100,7,TO,9", maximize=True)
    assert (scenario.objectives.tolist(), scenario.scores.argmin()) == ([[7, 9]], 1)


def test_an_objective_from_past_the_cutoff_or_from_a_crash_does_not_count(read):
    rows = "p,a,100.4,9,timeout", "p,b,300,7,timeout", "p,c,3,1,crash"
    np.testing.assert_array_equal(read(OPTIMISING, *rows).objectives, [[9, np.nan, np.nan]])


def test_every_role_can_be_given(read):
    scenario = read(
        "c1,c2,c3,c4,c5,c6,c7,c8",
        *("0.5,x,k,p,2,good,5,min", "0.7,y,k,p,1,bad,6,min"),
        instance="c4",
        algorithm="c2",
        family="c3",
        measure="c5",
        unit="min",
        status="c6",
        solved="good",
        unsolved=["bad"],
        objective="c7",
        direction="c8",
        ignore="c1",
        cutoff=200,
    )
    assert (scenario.instances, scenario.algorithms, scenario.families) == (
        ("p",),
        ("x", "y"),
        ("k",),
    )
    assert (scenario.runtimes.tolist(), scenario.objectives.tolist()) == ([[120, 200]], [[5, 6]])


@pytest.mark.parametrize(
    "role", ["instance", "algorithm", "measure", "status", "objective", "family", "ignore"]
)
def test_an_option_that_names_no_column_is_refused(read, role):
    with pytest.raises(ValueError, match="no column 'typo'"):
        read("instance,solver,time", "p,a,1", **{role: "typo"})


def test_the_other_questions_print_options_that_answer_them(ask):
    marks = ask("decimals or thousands", "instance;a;b", "p;1,234;7", cutoff=2000)
    assert [each.runtimes[0, 0] for each in marks] == [1.234, 1234]
    assert ask("no column 'instance'", "a,b,Puzzle", "1.5,2.5,p")[0].instances == ("p",)
    assert ask("cannot be above", "instance,a,timeout", "p,1,60")[0].cutoff == 100
    assert ask("a direction is not", f"{OPTIMISING},sense", "p,a,1,5,ok,up")[0].solved.all()


def test_an_empty_family_is_asked_about_if_the_name_is_of_another_kind(read, ask, save):
    rows = "instance,family,a", "js-1,jobshop,1", "js-2,,1", "tsp-3,,1", "k-1,knapsack,1"
    above, by_name = ask("line 4: 'tsp-3' has no family", *rows)
    assert (above.families[-1], by_name.families[-1]) == ("jobshop", "tsp")
    assert read(*rows[:3]).families == ("jobshop", "jobshop")
    assert read_families(save(*rows[:3])) == {"js-1": "jobshop", "js-2": "jobshop"}
    with pytest.raises(ValueError, match="'tsp-3' has no family; keep one sheet"):
        read_families(save(*rows))


def test_one_line_says_what_was_read(read, caplog):
    caplog.set_level(logging.INFO, "votary")
    read("file,solver,time (ms),result,memory", "p,a,1,ok,5", "Total,,1,,5")
    assert [message.partition(": ")[2] for message in caplog.messages] == [
        "read instance from 'file'; algorithm from 'solver'; times from 'time (ms)'; status from "
        "'result'; times in ms; left out the rows 'Total'; left out 'memory'"
    ]


def test_the_command_line_prints_that_line_and_select_takes_the_options(save, tmp_path):
    runs, model = save("instance,a,b", "p,1,2", "q,1,3"), str(tmp_path / "model")
    train = ["train", str(runs), "--cutoff", "9", "--out", model, "--no-estimate"]
    assert "algorithms from 'a', 'b'; times in s" in CliRunner().invoke(main, train).stderr
    new = save("x,Puzzle", "1.5,mean", "2.5,p", name="new.csv")
    select = ["select", model, "--features", str(new), "--instance", "Puzzle"]
    assert "--keep-rows mean" in CliRunner().invoke(main, select).stderr
    result = CliRunner().invoke(main, [*select, "--keep-rows", "mean"])
    assert result.stdout.split() == ["instance,algorithm", "mean,a", "p,a"]


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1252", ("Größe-1", "niño-2", "problème-3")),
        ("cp1251", ("Расписание-1", "задача ферзей-2")),
        ("cp932", ("スケジュール-1", "数独-2")),
    ],
)
def test_excels_own_csv_is_read(tmp_path, encoding, names):
    rows = ["instance;a;b", *(f"{name};1,5;2" for name in names)]
    (tmp_path / "runs.csv").write_bytes("\r\n".join(rows).encode(encoding))
    assert votary.read_scenario(tmp_path / "runs.csv", cutoff=9).instances == names


def test_a_workbook_is_read_with_its_merged_cells_and_durations(tmp_path):
    book, path = pytest.importorskip("openpyxl").Workbook(), tmp_path / "book.xlsx"
    rows = [["Results"], [], ["instance", "solver", "time"], [7, "a", 1.234]]
    for row in [*rows, [None, "b", timedelta(seconds=90)], ["q", "a", "TO"], ["q", "b", 3]]:
        book.active.append([None, *row])
    book.active.merge_cells("B4:B5")
    book.create_sheet("Notes").append(["run in March"])
    book.save(path)
    scenario = votary.read_scenario(path, cutoff=100)
    assert (scenario.instances, scenario.scores.tolist()) == (("7", "q"), [[1.234, 90], [1000, 3]])

    sizes = book.create_sheet("Sizes")
    for row in ["instance", "x"], ["q", 5], [7, 6]:
        sizes.append(row)
    book.save(path)
    assert answers(path, "which sheet", cutoff=100)[0].algorithms == ("a", "b")
    scenario = votary.read_scenario(path, path, cutoff=100, sheet="Sheet", features_sheet="Sizes")
    assert scenario.features.tolist() == [[6], [5]]

    path.write_bytes(path.read_bytes()[:500])
    with pytest.raises(ValueError, match=r"book\.xlsx: not a workbook"):
        votary.read_scenario(path, cutoff=100)


def test_a_stray_cell_in_a_workbooks_far_corner_is_refused(tmp_path):
    book, path = pytest.importorskip("openpyxl").Workbook(), tmp_path / "book.xlsx"
    for row in ["instance", "a"], ["p", 1.5]:
        book.active.append(row)
    book.active["XFD1048576"].number_format = "0.00"
    book.save(path)
    assert votary.read_scenario(path, cutoff=9).instances == ("p",)
    book.active["XFD1048576"] = "x"
    book.save(path)
    with pytest.raises(ValueError, match="column XFD and row 1048576"):
        votary.read_scenario(path, cutoff=9)


@pytest.mark.parametrize(
    ("good", "bad"), [(["ok"] * 3, ["kaputt"] * 3), (["1"] * 3, ["1", "7", "7"])], ids=str
)
def test_a_solver_that_always_fails_or_codes_without_a_zero_are_asked_about(read, good, bad):
    rows = [f"p{n},steady,{n}9.5,{word}" for n, word in enumerate(good)]
    rows += [f"p{n},quick,0.5,{word}" for n, word in enumerate(bad)]
    with pytest.raises(ValueError, match="does not say whether the run solved"):
        read("instance,solver,time,ausgang", *rows)
    scenario = read("instance,solver,time,ausgang", *rows, solved=good[:1], unsolved=bad[-1:])
    assert scenario.solved.sum(axis=0).tolist() == [bad.count(good[0]), 3]


def test_a_word_that_sets_a_flawless_solver_apart_is_asked_about(ask):
    rows = [f"p{n},quick,0.5,kaputt\np{n},steady,{n}0.5,gut" for n in (1, 2, 3)]
    scenarios = ask("does not say", "instance,solver,time,Ende", *rows)
    assert [[False, True]] * 3 in [each.solved.tolist() for each in scenarios]


def test_such_a_word_in_a_block_is_asked_about(read):
    rows = "instance,a,a Ende,b,b Ende", "p,0.5,kaputt,7.5,gut", "q,0.5,kaputt,9.5,gut"
    with pytest.raises(ValueError, match="'kaputt' does not say"):
        read(*rows)
    assert read(*rows, unsolved="kaputt", solved="gut").solved.tolist() == [[False, True]] * 2


@pytest.mark.parametrize(("heading", "slowest"), [("language", 2.5), ("Sprache", "timeout")])
def test_other_words_about_a_solver_are_no_status(read, heading, slowest):
    rows = "p,a,0.5,java", f"q,a,{slowest},java", "p,b,7.5,rust", "q,b,timeout,rust"
    assert read(f"instance,solver,time,{heading}", *rows).solved[0].all()


@pytest.mark.parametrize("gap", ["0.07", "7%", "inf"])
def test_a_gap_left_by_a_run_with_no_status_is_asked_about(ask, gap):
    long = "instance,solver,time,mip gap", "p,a,5.5,0", f"p,b,2.5,{gap}"
    wide = "instance,a,a gap,b,b gap", f"p,5.5,0.00001,2.5,{gap}"
    for rows in long, wide:
        unsolved, solved = ask("has no status", *rows)
        assert (unsolved.solved.tolist(), solved.solved.all()) == ([[True, False]], True)


def test_a_gap_that_changes_nothing_is_left_out(read):
    assert read("instance,solver,time,gap", "p,a,5.5,0", "p,b,100,0.5").solved.sum() == 1
    assert read("instance,solver,time,gap,status", "p,a,5.5,0.01,ok", "p,b,2,0,ok").solved.all()


def test_whole_numbers_in_a_short_table_are_asked_about_unless_others_are_often_whole(ask, read):
    rows = "p,1.25,2.5,12", "q,4.5,3.75,40", "r,0.5,6.5,7"
    without, taken = ask("'jobs' may be no algorithm", "instance,a,b,jobs", *rows)
    assert (len(without.algorithms), len(taken.algorithms)) == (2, 3)
    assert len(read("instance,a,b,c", "p,1,2.5,12", "q,4.5,3,40", "r,2,6,7").algorithms) == 3
