from caseloom.runtimes.logs import read_log
from caseloom.runtimes.nets import discover_process
from tests.support import ROOT


def test_auto_keeps_the_way_out_of_a_loop_that_one_case_in_twenty_takes():
    assert discover_process(read_log(ROOT / "specs/data/claims.csv")).metrics.fitting_cases == 1
