from ...runtimes.models.log_options import CaseTableOptions, DatasetMetrics, DatasetOptions
from .columns import verify_derived
from .form import Form

FORMS = (
    Form(
        "file", DatasetOptions, DatasetMetrics, "caseloom.runtimes.logs:read_dataset", verify=verify_derived
    ),
    Form(
        "log",
        CaseTableOptions,
        DatasetMetrics,
        "caseloom.runtimes.logs:tabulate_cases",
        verify=verify_derived,
    ),
)
