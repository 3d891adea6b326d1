from ...runtimes.models.process_options import ProcessMetrics, ProcessOptions
from ..exporters import PROCESS_TARGETS
from .form import Form

FORMS = (
    Form("log", ProcessOptions, ProcessMetrics, "caseloom.runtimes.nets:discover_process", PROCESS_TARGETS),
)
